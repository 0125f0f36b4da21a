"""What changed since the last cleared record. Nothing here is signed."""

import pytest
from world import ANSWERS, DROP, E, counted_with_digests, edit, save

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.history.attempt import NewRecord, attempt_of
from releaserecord.archive.history.changes import changes_between
from releaserecord.archive.history.earlier import history_of
from releaserecord.archive.index import Index
from releaserecord.record.documents.archive_entry import EntryClaim, EventClaim, Setting
from releaserecord.record.documents.history import History
from releaserecord.report.words.changes import changes_in_full, changes_sentence
from releaserecord.report.words.history import history_lines

GATES = [*ANSWERS["evaluations"]["e"]["gates"], {"metric": "accuracy", "at_least": "10%"}]
FIRST = edit(ANSWERS, {"release.artifacts": [{"name": "model", "sha256": "1" * 64}], E + "gates": GATES})
PLACE = {"previous": None, "added_at": "2026-01-01T00:00:00Z"}
LOOSER = {E + "gates.0.at_most": "9%"}


@pytest.fixture
def attempt(tmp_path):
    def make(changes=()):
        found = counted_with_digests(save(tmp_path, edit(FIRST, dict(changes))), None)
        return attempt_of(found.counted, found.sources)

    return make


def history_after(entries, noted):
    return history_of(Index(entries), NewRecord(noted, {}))


def entry(number, noted, status="cleared", sign_offs=()):
    standing = {"verdict": "pass", "status": status, "sign_offs": dict(sign_offs), "history_shown": True}
    return Entry(b"", EntryClaim(**dict(noted), record=f"{number:064}", number=number, **standing, **PLACE))


def event(number, what, about):
    of = {key: getattr(about.claim, key) for key in ("record", "system", "version")}
    return Entry(b"", EventClaim(what=what, comment="Why.", number=number, **of, **PLACE))


def with_note(noted, **changes):
    return noted.but(evaluations={"e": noted.evaluations["e"].but(**changes)})


@pytest.mark.parametrize(
    ("edits", "brief", "full"),
    [
        ({"release.artifacts.0.sha256": "2" * 64}, "the artifacts changed", "111111111111 to SHA-256 222222222222"),
        ({"release.artifacts": DROP}, "the artifacts changed", "model is gone"),
        ({"release.owner": "Other team"}, "the owner changed", "to “Other team”"),
        ({"queue.owner": "Night desk"}, "the queue's owner changed", "to “Night desk”"),
        ({E + "dataset.name": "fresh"}, "the test set changed", "to “fresh”"),
        (LOOSER, "1 limit was loosened", "was loosened to at most 9%"),
        ({E + "gates.0.at_most": "0.1%"}, "1 limit was tightened", "at most 0.1% in e was tightened from"),
        ({E + "gates.2": DROP}, "1 limit was dropped", "in e was dropped"),
        ({E + "gates": [*GATES, {"metric": "wrong", "at_most": 9}]}, "1 limit was added", "at most 9 in e was added"),
        ({"queue.wait_target.within": "1h"}, "1 limit was loosened", "15 min was loosened to"),
        ({"queue.wait_target.within": "5 min"}, "1 limit was tightened", "15 min was tightened to"),
    ],
)
def test_one_change(attempt, edits, brief, full):
    changes = changes_between(attempt(), attempt(edits))
    assert changes_sentence(changes) == brief
    [line] = changes_in_full(changes)
    assert full in line


def test_a_threshold_and_a_size_survive_storing(attempt):
    before = with_note(attempt(), policy=Setting(0.0, "at_least", None), requests=10)
    now = with_note(attempt(), policy=Setting(0.5, "at_least", None), requests=2000)
    history = history_after([entry(1, before)], now)
    changes = History.from_json(history.model_dump_json(exclude_defaults=True)).since_cleared.changes
    assert changes_sentence(changes) == "the threshold and test set changed"
    assert changes_in_full(changes) == [
        "The threshold of e changed from 0 to 0.5.",
        "The number of requests in the test set of e changed from 10 to 2,000.",
    ]


def test_a_new_name_for_an_evaluation_is_no_change(attempt):
    changes = changes_between(attempt(), attempt({"evaluations": {"other": FIRST["evaluations"]["e"]}}))
    assert changes_sentence(changes) == "nothing changed in the artifacts, threshold, cutoff, test set, owner or limits"


def test_what_format_1_does_not_note_is_not_called_unchanged(attempt):
    old = with_note(attempt(), requests=None).but(artifacts=None, artifact_names=None, owner=None, queue_owner=None)
    assert changes_sentence(changes_between(old, attempt())) == (
        "nothing changed in the threshold, cutoff or limits; the artifacts, test set and owner could not be compared"
    )


def test_the_last_cleared_record_is_neither_withdrawn_nor_rejected(attempt):
    first, second, third = (entry(number, attempt({"release.version": str(number)})) for number in (1, 2, 3))
    now = attempt({"release.version": "4"})
    entries = [first, second, third, event(4, "deployed", third), event(5, "retired", third)]
    assert history_after(entries, now).but(head=None) == history_after(entries[:3], now).but(head=None)
    assert history_after(entries, now).since_cleared.version == "3"
    entries.append(event(6, "withdrawn", third))
    assert history_after(entries, now).since_cleared.version == "2"
    entries.append(Entry(b"", second.claim.but(number=7, sign_offs={"safety": "reject"})))
    assert history_after(entries, now).since_cleared.version == "1"
    assert history_after([entry(1, attempt(), "awaiting")], now).since_cleared is None


def test_a_loosened_limit_is_spelt_out_once(attempt):
    lines = history_lines(history_after([entry(1, attempt({"release.version": "1"}))], attempt(LOOSER)))
    assert lines[0] == "Since the release of version 1, 1 limit was loosened."
    assert sum("loosened to at most 9%" in line for line in lines) == 1
