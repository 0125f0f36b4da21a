"""Each route by which a system might be tried until it passes. Nothing here is signed."""

import pytest
from world import DROP, ROWS, THRESHOLD, UNSLICED, E, counted_with_digests, counts, edit, save, scored_rows

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.history.attempt import attempt_of
from releaserecord.archive.history.earlier import history_of
from releaserecord.archive.history.same_system import plain_version
from releaserecord.archive.index import Index
from releaserecord.record.documents.archive_entry import EntryClaim
from releaserecord.report.words.history import history_alerts, history_lines


def artifacts(*digits):
    return {"release.artifacts": [{"name": f"file{digit}", "sha256": digit * 64} for digit in digits]}


FIRST = edit(ROWS, THRESHOLD | artifacts("1", "2"))
HEADER = ["id", "score", "outcome"]
SEEN = [HEADER, ["wrong", 0.99, 0], ["unlabelled", 0.98, ""], *scored_rows(100)[1:]]
RUN_AGAIN = scored_rows(100, seed=2)
MOVED = {E + "abstention.threshold": 0.4}
LOOSER = {E + "gates.0.at_most": "9%"}
V2 = {"release.version": "2"}


class Archive:
    """Entries as `archive add` would note them, with statuses that the test gives."""

    def __init__(self, folder):
        self.folder = folder
        self.entries = []

    def attempt(self, changes, rows, bundle):
        found = counted_with_digests(save(self.folder, edit(bundle, changes), rows=rows), None)
        return attempt_of(found.counted, found.sources)

    def add(self, changes=(), rows=SEEN, bundle=FIRST, gates="fail", **claimed):
        attempt = self.attempt(dict(changes), rows, bundle)
        number = len(self.entries) + 1
        claim = {
            "record": f"{number:064}",
            "verdict": gates,
            "statuses": dict.fromkeys(attempt.evaluations, gates),
            "retried": history_of(Index(self.entries), attempt).retried,
            "status": "awaiting",
            "sign_offs": {},
            "history_shown": True,
        }
        place = {"number": number, "previous": None, "added_at": "2026-01-01T00:00:00Z"}
        self.entries.append(Entry(b"", EntryClaim(**dict(attempt), **claim | claimed, **place)))

    def history(self, changes=(), rows=SEEN, bundle=FIRST):
        return history_of(Index(self.entries), self.attempt(dict(changes), rows, bundle))

    def changes(self, *given, **named):
        return [change for retry in self.history(*given, **named).retried for change in retry.changes]


@pytest.fixture
def archive(tmp_path):
    return Archive(tmp_path)


def with_row(index, row):
    return [*SEEN[:index], *row, *SEEN[index + 1 :]]


RENAMED = {"evaluations": {"other": edit(FIRST, MOVED)["evaluations"]["e"]}}
ROUTES = {
    "threshold": (MOVED, SEEN, "threshold-changed"),
    "looser limit": (LOOSER, SEEN, "limit-looser"),
    "another gate": ({E + "gates.0": {"metric": "accuracy", "at_least": "10%"}}, SEEN, "gate-gone"),
    "deleted row": ({}, with_row(1, []), "fewer-requests"),
    "blanked label": ({}, with_row(1, [["wrong", 0.99, ""]]), "fewer-labels"),
    "relabelled error": ({}, with_row(1, [["wrong", 0.99, 1]]), "fewer-errors"),
    "renamed evaluation": (RENAMED, SEEN, "threshold-changed"),
    "renamed and reordered set": (MOVED | {E + "dataset.name": "new"}, [HEADER, *SEEN[:0:-1]], "threshold-changed"),
    "version respelt": (LOOSER | artifacts("3") | {"release.version": "v1.10.0"}, RUN_AGAIN, "limit-looser"),
    "same artifacts": (LOOSER | V2 | artifacts("2", "1"), RUN_AGAIN, "limit-looser"),
    "same scores": (V2 | artifacts("3"), with_row(1, []), "fewer-errors"),
}
ALLOWED = {
    "unchanged": ({}, SEEN),
    "labels filled in": ({}, with_row(2, [["unlabelled", 0.98, 1]])),
    "larger test": ({}, SEEN + scored_rows(300, prefix="more")[1:]),
    "stricter limit": ({E + "gates.0.at_most": "1%"}, SEEN),
    "fresh test": (MOVED, scored_rows(100, seed=2, prefix="fresh")),
    "fresh test, renamed": (RENAMED, scored_rows(100, seed=2, prefix="fresh")),
    "another set with the same row numbers": (MOVED | {E + "dataset.name": "spring"}, RUN_AGAIN),
    "one artifact changed": (MOVED | V2 | artifacts("1", "3"), RUN_AGAIN),
    "another system": (MOVED | {"release.system": "other"}, SEEN),
}


@pytest.mark.parametrize("route", ROUTES)
def test_more_than_added_evidence_is_a_retry(archive, route):
    changes, rows, expected = ROUTES[route]
    archive.add()
    assert expected in archive.changes(changes, rows)


@pytest.mark.parametrize("route", ALLOWED)
def test_honest_ways_on(archive, route):
    archive.add()
    assert archive.changes(*ALLOWED[route]) == []


@pytest.mark.parametrize(
    ("route", "same"), [("version respelt", "version"), ("same artifacts", "artifacts"), ("same scores", "scores")]
)
def test_a_retry_says_why_it_is_the_same_system(archive, route, same):
    changes, rows, _ = ROUTES[route]
    archive.add()
    assert history_lines(archive.history(changes, rows))[0].endswith(f"as it has the same {same}.")


def test_a_queue_that_failed_may_be_fixed_in_any_way(archive):
    archive.add(gates="pass", verdict="fail")
    assert archive.changes(MOVED) == []


def test_equal_scores_do_not_make_the_same_system(archive):
    rows = [HEADER, *([f"t{i}", 0.9, 1] for i in range(50))]
    archive.add(rows=rows)
    assert archive.changes(LOOSER | V2 | artifacts("3"), rows) == []


def test_typed_counts_go_by_name(archive):
    archive.add(bundle=UNSLICED)
    fewer = {E + "counts": counts(1000, 400, 3)}
    assert archive.changes(fewer, bundle=UNSLICED) == ["fewer-errors"]
    assert archive.changes(fewer | {E + "dataset.name": "spring"}, bundle=UNSLICED) == []


@pytest.mark.parametrize(
    ("statuses", "expected"),
    [({"e": "pass", "hard": "fail"}, ["test-dropped"]), ({"e": "fail", "hard": "pass"}, ["evaluation-gone"])],
)
def test_no_evaluation_may_be_dropped(archive, statuses, expected):
    both = {"evaluations.hard": edit(FIRST, LOOSER)["evaluations"]["e"]}
    archive.add(both, statuses=statuses)
    assert archive.changes() == expected
    assert archive.changes(both) == []


def test_a_retry_neither_launders_the_next_nor_blocks_going_back(archive):
    archive.add()
    archive.add(MOVED | V2, gates="unproven")
    assert archive.changes(MOVED) == ["threshold-changed"]
    assert "threshold-changed" in archive.changes(MOVED | V2 | artifacts("3"), RUN_AGAIN)
    assert archive.changes({}, SEEN + scored_rows(50, prefix="more")[1:]) == []


def test_every_earlier_attempt_counts(archive):
    archive.add()
    archive.add(V2 | artifacts("3"), RUN_AGAIN, gates="pass", status="cleared")
    assert [retry.record for retry in archive.history(MOVED).retried] == [f"{1:064}"]


def test_an_entry_of_format_1_goes_by_name_or_file(archive):
    archive.add(statuses=None, retried=None)
    claim = archive.entries[0].claim
    note = claim.evaluations["e"].but(id_sample=None, where=None, requests=None, labels=None, errors=None)
    archive.entries = [Entry(b"", claim.but(artifacts=None, evaluations={"e": note}))]
    assert archive.changes(MOVED | {E + "dataset.name": "new"}) == ["threshold-changed"]
    assert archive.changes({}, with_row(1, [])) == ["rows-not-comparable"]
    assert archive.changes() == []


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("v1.0", "1.0.0", True),
        ("1.00", "1", True),
        ("1.0-rc1", "V1.0.0rc.1", True),
        ("1.0-rc1", "1.0", False),
        ("1.10", "1.1", False),
        ("1.0.1", "1.1", False),
        ("0.1", "1", False),
    ],
)
def test_versions(first, second, same):
    assert (plain_version(first) == plain_version(second)) == same


def test_history_lists_every_attempt_since_the_last_cleared_record(archive):
    archive.add({"release.version": "0.1"})
    archive.add({"release.version": "0.2"}, gates="pass", status="cleared")
    archive.add({"release.version": "0.3"}, sign_offs={"safety": "reject"})
    archive.add({"release.version": "0.4"}, gates="unproven")
    assert history_lines(archive.history())[0] == (
        "Since version 0.2, the last one cleared, "
        "nothing changed in the artifacts, threshold, cutoff, test set, owner or limits. "
        "This release had 2 earlier attempts: 2 did not pass, and 1 was rejected. "
        "Version 0.3 failed and was rejected; 0.4 was unproven."
    )


def test_the_same_results_for_other_artifacts_are_pointed_out(archive):
    archive.add(gates="pass")
    assert "byte for byte those of assistant 1.10" in history_alerts(archive.history(V2 | artifacts("3")))[0]
    assert history_alerts(archive.history(V2)) == []
    assert history_alerts(archive.history(V2 | {"release.artifacts": DROP})) == []
