"""What the index says of each record, on made-up entries. Nothing here is signed."""

import pytest

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.index import Index, rejecting_roles
from releaserecord.record.documents.archive_entry import EntryClaim, EventClaim, RenewalClaim

A, B, C, D = (letter * 64 for letter in "abcd")
REJECTED = {"sign_offs": {"product": "approve", "legal": "accept-risk", "safety": "reject"}}
RENEWAL = (RenewalClaim, {})


def added(record, **changes):
    note = {"system": "bot", "version": record[0], "wait_target": None, "evaluations": {}, "record": record}
    note |= {"verdict": "pass", "status": "cleared", "sign_offs": {}, "history_shown": True, "withdrawn": []}
    return EntryClaim, note | changes


def rejected_by_an_approver(record, **changes):
    return added(record, **{"approver": "safety", "status": "rejected", "sign_offs": {"safety": "reject"}} | changes)


def event(record, what, system="bot"):
    return EventClaim, {"record": record, "what": what, "system": system, "version": record[0], "comment": ""}


def index_of(*claims):
    entries = []
    for number, (model, keys) in enumerate(claims, 1):
        place = {"number": number, "previous": None, "added_at": "2030-01-01T00:00:00Z"}
        entries.append(Entry(b"", model.from_json(model(**place | keys).model_dump_json())))
    return Index(entries)


def spans(archived):
    return [(span.start.number, span.end and span.end.number) for span in archived.deployments]


def statuses(notes):
    return [(note.record, note.status) for note in notes]


def test_nothing_is_said_of_a_stranger():
    stranger = index_of(added(A), event(A, "deployed"), RENEWAL).about(B)
    assert (stranger.id, stranger.copies, stranger.events, stranger.state) == (B, [], [], None)
    assert not (stranger.rejection or stranger.withdrawal or stranger.superseded or stranger.live)


def test_records_are_in_the_order_of_their_first_entries_and_systems_in_any_letter_case():
    index = index_of(added(A), added(B, system="other"), added(C, system="BOT"), added(A, system="Bot"), RENEWAL)
    assert [record.id for record in index.records] == [A, B, C]
    assert [copy.number for copy in index.about(A).copies] == [1, 4]
    by_system = {system.name: [record.id for record in system.records] for system in index.systems.values()}
    assert by_system == {"Bot": [A, C], "other": [B]}


@pytest.mark.parametrize(
    ("events", "first", "second"),
    [
        ([], (None, []), (None, [])),
        ([(A, "deployed")], ("live", [(3, None)]), (None, [])),
        ([(A, "deployed"), (A, "deployed")], ("live", [(3, None)]), (None, [])),
        ([(A, "deployed"), (A, "withdrawn")], ("live", [(3, None)]), (None, [])),
        ([(A, "deployed"), (A, "retired")], ("retired", [(3, 4)]), (None, [])),
        ([(A, "deployed"), (B, "retired")], ("live", [(3, None)]), (None, [])),
        ([(A, "deployed"), (B, "deployed")], ("replaced", [(3, 4)]), ("live", [(4, None)])),
        ([(A, "deployed"), (B, "deployed", "BOT")], ("replaced", [(3, 4)]), ("live", [(4, None)])),
        ([(A, "deployed"), (B, "deployed", "other")], ("live", [(3, None)]), ("live", [(4, None)])),
        ([(A, "deployed"), (A, "retired"), (B, "deployed")], ("retired", [(3, 4)]), ("live", [(5, None)])),
        ([(A, "deployed"), (B, "deployed"), (A, "retired")], ("replaced", [(3, 4)]), ("live", [(4, None)])),
        ([(A, "deployed"), (B, "deployed"), (A, "deployed")], ("live", [(3, 4), (5, None)]), ("replaced", [(4, 5)])),
        ([(A, "deployed"), (A, "retired")] * 3, ("retired", [(3, 4), (5, 6), (7, 8)]), (None, [])),
    ],
)
def test_what_is_live(events, first, second):
    index = index_of(added(A), added(B), *(event(*each) for each in events))
    for record, (state, expected) in ((index.about(A), first), (index.about(B), second)):
        assert (record.state, spans(record), record.live) == (state, expected, state == "live")
        assert (record.deployment and record.deployment.start.number) == (expected[-1][0] if expected else None)


@pytest.mark.parametrize(
    ("later", "by"),
    [
        ([], None),
        ([added(B), added(C)], 2),
        ([added(B, system="other")], None),
        ([added(A)], None),
        ([added(B), event(A, "deployed"), event(A, "retired")], None),
        ([rejected_by_an_approver(B)], None),
        ([rejected_by_an_approver(B), added(B)], 3),
    ],
)
def test_what_is_superseded(later, by):
    record = index_of(added(A), *later).about(A)
    assert (record.superseded_by and record.superseded_by.number, record.superseded) == (by, by is not None)


def test_adding_an_old_record_again_supersedes_nothing():
    assert not index_of(added(A), added(B), added(A)).about(B).superseded


@pytest.mark.parametrize(
    ("claims", "entry"),
    [
        ([added(A), event(B, "withdrawn"), event(A, "deployed")], None),
        ([added(A), event(A, "withdrawn"), added(A)], 2),
        ([added(A), added(B, withdrawn=[C, A]), event(A, "withdrawn")], 2),
        ([event(A, "withdrawn"), added(B, withdrawn=[A])], 1),
        ([added(B, withdrawn=[A]), added(A)], 1),
    ],
)
def test_the_first_withdrawal_stands_whether_an_event_or_a_trust_file_made_it(claims, entry):
    withdrawal = index_of(*claims).about(A).withdrawal
    assert (withdrawal and withdrawal.number) == entry


def test_a_system_may_have_only_events():
    index = index_of(event(A, "withdrawn", "Bot"))
    (system,) = index.systems.values()
    assert (index.records, system.name, system.records, system.events) == ([], "Bot", [], index.about(A).events)
    assert [each.number for each in system.events] == [1]


def test_the_first_rejection_stands_whatever_follows():
    index = index_of(added(A), added(A, **REJECTED), added(A, **REJECTED), event(A, "withdrawn"), added(A))
    rejection = index.about(A).rejection
    assert (rejection.number, rejecting_roles(rejection)) == (2, ["safety"])
    assert statuses(index.notes()) == [(A, "rejected")]


def test_an_approver_adds_their_rejection_and_retells_nothing():
    retold = rejected_by_an_approver(A, system="other", verdict="fail", withdrawn=[B], added_at="2031-01-01T00:00:00Z")
    index = index_of(added(A), added(A), added(A, sign_offs={"product": "approve", "safety": "approve"}), retold)
    claim = index.about(A).copies[-1].claim
    assert (claim.system, claim.verdict, claim.sign_offs) == ("bot", "pass", {"product": "approve", "safety": "reject"})
    assert (claim.number, claim.status, claim.approver, claim.added_at[:4]) == (4, "rejected", "safety", "2031")
    assert (index.about(B).withdrawal.number, list(index.systems)) == (4, ["bot"])


def test_an_issuers_copy_corrects_what_an_approver_said_first():
    index = index_of(rejected_by_an_approver(A, system="other"), added(A), added(A))
    assert [len(index.systems[name].records) for name in ("other", "bot")] == [0, 1]
    assert statuses(index.not_passed_before(B, "bot")) == [(A, "rejected")]


STORY = [
    added(A, status="awaiting"),
    added(B, verdict="fail", status="awaiting"),
    added(A),
    added(C, verdict="unproven", status="not-cleared"),
    rejected_by_an_approver(A),
    added(D, withdrawn=[C]),
    event(B, "withdrawn"),
    added(C, verdict="unproven"),
]


@pytest.mark.parametrize(
    ("record", "known"),
    [
        (A, []),
        (B, [(A, "awaiting")]),
        (C, [(A, "cleared"), (B, "awaiting")]),
        (D, [(A, "rejected"), (B, "awaiting"), (C, "not-cleared")]),
        ("e" * 64, [(A, "rejected"), (B, "withdrawn"), (C, "withdrawn"), (D, "cleared")]),
    ],
    ids=list("abcde"),
)
def test_a_record_is_due_to_know_only_what_came_before_its_first_entry(record, known):
    index = index_of(*STORY)
    assert statuses(index.before(record).notes()) == known
    assert statuses(index.not_passed_before(record, "Bot")) == [each for each in known if each[0] != D]
    assert index.not_passed_before(record, "other") == []


def test_no_entry_existed_before_one_that_it_follows():
    index = index_of(*(added(A, added_at=f"{year}-01-01T00:00:00Z") for year in (2031, 2030, 2032)))
    assert {number: date.year for number, date in index.dates.items()} == {1: 2031, 2: 2031, 3: 2032}


def test_a_note_takes_in_nothing_from_the_entry_that_it_is_before():
    record = index_of(added(A, status="awaiting"), added(A), event(A, "withdrawn"), added(A, **REJECTED)).about(A)
    found = [record.note_before(number).status for number in (2, 3, 4, 5)]
    assert found == ["awaiting", "cleared", "withdrawn", "rejected"]


def on_a_test(record, version, split="production", artifacts="", dataset=None, **changes):
    test = {"dataset": dataset or record[0], "marks": [], "policy": (None, "at_least", None), "gates": []}
    keys = {"format": 3, "version": version, "evaluations": {"e": test | {"split": split}}}
    return added(record, **keys | {"artifacts": [digit * 64 for digit in artifacts]} | changes)


@pytest.mark.parametrize(
    ("later", "is_review"),
    [
        (on_a_test(B, "v1.0.0"), True),
        (on_a_test(B, "1", artifacts="3"), True),
        (on_a_test(B, "2", artifacts="12"), True),
        (on_a_test(B, "2", artifacts="1"), True),
        (on_a_test(B, "2", artifacts="13"), False),
        (on_a_test(B, "2"), False),
        (on_a_test(B, "1", "held_out"), False),
        (on_a_test(B, "1", system="other"), False),
        (on_a_test(B, "1", format=2), False),
        (on_a_test(B, "1", format=None), False),
    ],
)
def test_what_is_a_review(later, is_review):
    index = index_of(on_a_test(A, "1", "held_out", "12"), later)
    release, other = index.records
    assert other.is_review == is_review
    assert (index.reviews_of(release), index.releases_of(other)) == (([other], [release]) if is_review else ([], []))
    assert not (is_review and release.superseded)


def test_no_later_entry_makes_a_release_a_review():
    index = index_of(on_a_test(A, "1"), on_a_test(B, "1", "held_out"), on_a_test(A, "1"))
    assert [record.is_review for record in index.records] == [False, False]


@pytest.mark.parametrize(
    ("version", "artifacts", "dataset", "is_borne_on"),
    [
        ("1", "1", "a", True),
        ("1", "2", "new", True),
        ("2", "1", "a", True),
        ("2", "1", "new", False),
        ("2", "2", "a", False),
    ],
)
def test_a_review_follows_a_release_that_is_built_again(version, artifacts, dataset, is_borne_on):
    again = on_a_test(C, version, "held_out", artifacts, dataset)
    index = index_of(on_a_test(A, "1", "held_out", "1"), on_a_test(B, "1"), again)
    assert index.reviews_of(index.about(C)) == ([index.about(B)] if is_borne_on else [])


def test_a_review_under_another_version_follows_its_release_to_a_new_test():
    release, review = on_a_test(A, "1", "held_out", "1"), on_a_test(B, "1 in May", artifacts="1")
    index = index_of(release, review, on_a_test(C, "1", "held_out", "1"))
    assert index.reviews_of(index.about(C)) == [index.about(B)]
