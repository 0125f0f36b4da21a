"""What people decided: a row for each role, the rule for going live, and how to sign."""

from collections.abc import Iterator
from datetime import date

from releaserecord.record.documents.sign_off import Decision, field_name
from releaserecord.report.layout.blocks import Block, Group, Heading, Paragraph, RoleBoxes, RoleLine, SignatureBox
from releaserecord.report.layout.document import Layout, Room, signature_anchor
from releaserecord.report.pages.record.page import RecordPage
from releaserecord.report.words.prose import Text, bold, cut, line, link, named

DECIDED = "What people decided"

_MOST_ROLES = 8
"""More rows than this would push the evidence off page 1."""
_LONGEST_ROLE = 60
_EMPTY_BOX: dict[Decision, str] = {"approve": "Approve", "accept-risk": "Accept the risk", "reject": "Reject"}


def decided(page: RecordPage, layout: Layout) -> list[Block]:
    """The section, for the top level of page 1. On a screen, appended sign-offs are shown between its two groups."""
    rule: list[Block] = [Heading(4, DECIDED, "sign-offs"), Paragraph(_rule(page, layout))]
    style = f"summary {layout.room.style}"
    return [Group(rule, f"{style} decided"), Group([*_rows(page, layout), _how_to_sign(page, layout)], style)]


def _rows(page: RecordPage, layout: Layout) -> list[Block]:
    """A row for each role, or where to find them."""
    roles = page.record.roles
    if layout.on_screen:
        return [_line(role, index) for index, role in enumerate(roles)]
    if len(roles) > _MOST_ROLES:
        where = line(f"The rows of all {len(roles):,} roles are under ", link("roles", f"“{DECIDED}”", "to-page"), ".")
        if layout.is_trial:
            where = line(str(where))  # the link would lead to a page that a trial leaves out
        return [Paragraph(bold("This page alone does not show who has signed. ", where), "alert")]
    return [_boxes(page, role) for role in roles]


def _how_to_sign(page: RecordPage, layout: Layout) -> Block:
    """Also says where to look for a sign-off that has no row."""
    file, place = "this PDF", "in the PDF's signature list"
    if layout.on_screen:
        file, place = "this record's PDF", "here"
    if not page.record.roles:
        return Paragraph(f"If anyone has signed, that is shown {place}.", "aside")
    reason = ""
    if page.assessment.verdict != "pass":
        reason = ", give your reason"
    how = f" use your digital ID on one box in your row{reason}, and send {file} to "
    others = f". Other roles show {place}."
    return Paragraph(line(bold("To sign,"), how, _owner(page, layout.room), others), "aside")


def in_print(page: RecordPage, layout: Layout) -> Iterator[Block]:
    """Every role's row, when page 1 of the PDF has no room for them."""
    if not layout.on_screen and len(page.record.roles) > _MOST_ROLES:
        boxes = [_boxes(page, role) for role in page.record.roles]
        yield Group([Heading(2, DECIDED, "roles"), Paragraph(_rule(page, layout), "lead-in"), *boxes])


def _rule_for_a_review(page: RecordPage) -> Text:
    if not page.record.roles:
        return line(bold("This review asks for no sign-off."))
    if page.assessment.verdict != "pass":
        return line(bold("No sign-off can make this review count"), " in its release's favour.")
    return line(bold("This review is cleared only when"), " every role shows “Approved” and none shows “Rejected”.")


def _rule(page: RecordPage, layout: Layout) -> Text:
    if page.is_review:
        return _rule_for_a_review(page)
    has_passed = page.assessment.verdict == "pass"
    if not page.record.roles and has_passed:
        unless = " so its owner may put it live, unless it is rejected or your organisation requires one."
        return line(bold("This record asks for no sign-off,"), unless)
    if page.record.accept_risk == "forbidden":
        return line(bold("It may not go live."), " Your organisation lets nobody accept the risk for this system.")
    if not page.record.roles:
        unless = " unless your organisation's approvers accept the risk. This record names none."
        return line(bold("It may not go live"), unless, _end_of_risk(page))
    needed = "Approved" if has_passed else "Risk accepted"
    rule = line(bold("It may go live only when"), f" every role shows “{needed}” and none shows “Rejected”.")
    rule = line(rule, _end_of_risk(page))
    if layout.on_screen:
        return rule
    return line(rule, " Unsigned means not yet.")


def _end_of_risk(page: RecordPage) -> Text:
    last_day = page.record.accept_risk
    if isinstance(last_day, date):
        return line(" ", bold(f"An accepted risk ends on {last_day}."))
    if last_day == "forever":
        return " An accepted risk has no set end."
    return ""


def _owner(page: RecordPage, room: Room) -> Text:
    return named(cut(page.assessment.bundle.release.owner, room.characters // 3))


def _boxes(page: RecordPage, role: str) -> RoleBoxes:
    labels = dict(_EMPTY_BOX)
    if isinstance(page.record.accept_risk, date):
        labels["accept-risk"] += f" until {page.record.accept_risk}"
    decisions = page.record.decisions_open
    boxes = [SignatureBox(labels[each], signature_anchor(field_name(role, each))) for each in decisions]
    return RoleBoxes(cut(role, _LONGEST_ROLE), boxes)


def _line(role: str, index: int) -> RoleLine:
    return RoleLine(
        role,
        index,
        unsigned="Not yet signed",
        unless=", unless this page shows a sign-off for this role",
        rejected="Rejected: see the top of this page",
    )
