"""What people decided: the rule for going live, a box for each decision or a line that sums them up, and how to sign.

A certified page cannot change, so every sentence here is true whoever signs.
"""

from collections.abc import Iterator

from releaserecord.record.documents.sign_off import Decision, field_name, shared_field_names
from releaserecord.report.layout.blocks import (
    Block,
    Group,
    Heading,
    Paragraph,
    RoleBoxes,
    RoleStates,
    SignatureBox,
    WhoHasSigned,
)
from releaserecord.report.layout.document import Layout, signature_anchor
from releaserecord.report.pages.record.page import RecordPage
from releaserecord.report.words.clearance import PAST_TENSE
from releaserecord.report.words.prose import Text, bold, cut, line, link, named

_MOST_ROLES = 5
"""More rows than this would push the evidence off page 1."""
_BOXES_IN_A_ROW = 3
_NO_NEED_TO_SIGN = " No signature can change that, and none is needed. Sign only to put your reason on record."
_EMPTY_BOX: dict[Decision, str] = {"approve": "Approve", "accept-risk": "Accept the risk", "reject": "Reject"}


def decided(page: RecordPage, layout: Layout) -> list[Block]:
    """The section, for the top level of page 1. On a screen, appended sign-offs are shown between its two groups."""
    heading, rule = Heading(4, _title(page), "sign-offs"), _rule(page)
    style = f"summary {layout.room.style}"
    if layout.on_screen:
        above: list[Block] = [heading, _who_has_signed(page), Paragraph(rule)]
    else:
        above = [heading, Paragraph(rule), *_named_rows(page, layout), _shared_row(page)]
    return [Group(above, f"{style} decided"), Group([_how_to_sign(page, layout)], f"{style} how-to-sign")]


def in_print(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """Every role's row, when page 1 of the PDF has no room for them."""
    if not layout.on_screen and len(page.record.roles) > _MOST_ROLES:
        rows = [_row(page, role) for role in page.record.roles]
        yield Group([Heading(2, _title(page), "roles"), Paragraph(_rule(page), "lead-in"), *rows])


def last_page(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """The PDF's other shared boxes, for the roles that the record does not name."""
    if layout.on_screen:
        return
    boxes = []
    for decision in page.record.decisions_open:
        boxes += [_box(page, decision, field) for field in shared_field_names(decision) if field != _first_rejection()]
    rows = [RoleBoxes(boxes[start : start + _BOXES_IN_A_ROW]) for start in range(0, len(boxes), _BOXES_IN_A_ROW)]
    lead = line("Sign any empty box. To reject, use the box on page 1, unless it is taken.", _end_of_risk(page))
    yield Group([Heading(4, "For roles that this record does not name"), Paragraph(lead), *rows], "whole shared-boxes")


def _is_settled(page: RecordPage) -> bool:
    """Whether the release is stopped, whoever signs."""
    return page.assessment.verdict == "fail" if page.is_review else page.record.accept_risk == "forbidden"


def _title(page: RecordPage) -> str:
    return "What the result decides" if _is_settled(page) else "What people decided"


def _rule(page: RecordPage) -> Text:
    return line(_rule_for_a_review(page) if page.is_review else _rule_for_a_release(page), _end_of_risk(page))


def _rule_for_a_release(page: RecordPage) -> Text:
    has_passed = page.assessment.verdict == "pass"
    if _is_settled(page):
        return line(bold("It may not go live."), " Your organisation lets nobody accept the risk.", _NO_NEED_TO_SIGN)
    if page.record.roles:
        return line(bold("It may go live only when"), _every_role_shows("Approved" if has_passed else "Risk accepted"))
    if has_passed:
        unless = " It may go live, unless it is rejected or your organisation requires one."
        return line(bold("This record asks for no sign-off."), unless)
    return line(bold("It may not go live"), " unless your organisation's approvers accept the risk.")


def _rule_for_a_review(page: RecordPage) -> Text:
    if _is_settled(page):
        return line(bold("The release may not stay live."), _NO_NEED_TO_SIGN)
    if page.assessment.verdict == "unproven" or all(release.flaw for release in page.record.bundle.review_of):
        return line(bold("This review renews nothing,"), " whoever signs. A rejection stops the release.")
    if not page.record.roles:
        return line(bold("This review asks for no sign-off."), " A rejection stops the release.")
    return line(bold("This review counts only when"), _every_role_shows("Approved"))


def _every_role_shows(decision: str) -> str:
    return f" every named role shows “{decision}” and nobody “Rejected”."


def _how_to_sign(page: RecordPage, layout: Layout) -> Block:
    where = "Sign the PDF" if layout.on_screen else "Sign a box digitally"
    owner = named(cut(page.assessment.bundle.release.owner, layout.room.characters // 3))
    return Paragraph(line(f"{where}, or use your signing page. Send the file to ", owner, "."), "aside")


def _end_of_risk(page: RecordPage) -> str:
    """It stands outside the boxes, which a PDF program may cover with anything."""
    end = page.record.accept_risk
    if page.is_review or end in (None, "forbidden"):
        return ""
    ending = "has no set end, unless a sign-off gives one"
    if end != "forever":
        ending = f"ends on {end}, unless a sign-off gives an earlier day"
    return f" Acceptance of the risk {ending}."


def _named_rows(page: RecordPage, layout: Layout) -> list[Block]:
    """A row for each role, or where to find them."""
    roles = page.record.roles
    if len(roles) <= _MOST_ROLES:
        return [_row(page, role) for role in roles]
    section = link("roles", f"“{_title(page)}”", "to-page")
    where = line(f"The boxes of all {len(roles):,} roles are under ", section, ".")
    if layout.is_trial:
        where = line(str(where))  # the link would lead to a page that a trial leaves out
    return [Paragraph(bold("This page alone does not show who has approved or rejected. ", where), "alert")]


def _row(page: RecordPage, role: str) -> RoleBoxes:
    boxes = [_box(page, decision, field_name(role, decision)) for decision in page.record.decisions_open]
    return RoleBoxes(boxes, role)


def _shared_row(page: RecordPage) -> RoleBoxes:
    """The roles that the record does not name reject here, so that page 1 is never all green beside a rejection."""
    roles, first = page.record.roles, page.record.decisions_open[0]
    elsewhere = "" if first == "reject" else f"{_label(page, first)} on the last page"
    return RoleBoxes(
        [_box(page, "reject", _first_rejection())], "Other roles, if any" if roles else "Any role", elsewhere
    )


def _first_rejection() -> str:
    return shared_field_names("reject")[0]


def _label(page: RecordPage, decision: Decision) -> str:
    if page.is_review and decision == "accept-risk":
        return "Acknowledge the risk"
    return _EMPTY_BOX[decision]


def _box(page: RecordPage, decision: Decision, field: str) -> SignatureBox:
    needs = ", with a reason" if decision == "accept-risk" else ""
    return SignatureBox(_label(page, decision) + needs, signature_anchor(field))


def _who_has_signed(page: RecordPage) -> WhoHasSigned:
    roles = page.record.roles
    waiting = "has not signed" if _is_settled(page) else "has yet to sign"
    states = [
        _states(bold(named(role)), row, line(bold(named(role)), f" {waiting}.")) for row, role in enumerate(roles)
    ]
    if roles:
        states.append(_states("Another role", None, ""))
    else:
        states.append(_states("A role", None, "Nobody has signed."))
    rejected = (
        "Rejected: the release may not stay live." if page.is_review else "Rejected: this record may not go live."
    )
    return WhoHasSigned(states, rejected, caveat="That is as it was issued: any sign-offs are shown below.")


def _states(who: Text, row: int | None, unsigned: Text) -> RoleStates:
    return RoleStates(row, unsigned, {decision: line(who, f" has {done}.") for decision, done in PAST_TENSE.items()})
