"""What an archive's entries say about a new record. Nothing here is signed."""

import pytest
from world import ANSWERS, DROP, ROWS, THRESHOLD, E, edit, save, scored_rows

from releaserecord.archive.attempt import attempt_of
from releaserecord.archive.chain import Entry
from releaserecord.archive.history import history_of
from releaserecord.record.archive_entry import EntryClaim
from releaserecord.workflows.counting import count_for_signing


def attempt(folder, bundle, rows=None):
    found = count_for_signing(save(folder, bundle, **({"rows": rows} if rows else {})), None)
    return attempt_of(found.counted, found.sources)


def entry(number, earlier):
    standing = {"verdict": "pass", "status": "awaiting", "sign_offs": {}, "history_shown": True}
    place = {"number": number, "previous": None, "added_at": "2026-01-01T00:00:00Z"}
    return Entry(b"", EntryClaim(**dict(earlier), record=f"{number:064}", **standing, **place))


def history(folder, before, now, before_rows=None, now_rows=None):
    return history_of([entry(1, attempt(folder, before, before_rows))], attempt(folder, now, now_rows))


ROWS_SEEN = scored_rows(100)


@pytest.mark.parametrize(
    ("changes", "rows", "swept"),
    [
        ({}, ROWS_SEEN, True),
        ({E + "dataset.name": "renamed"}, ROWS_SEEN[:1] + ROWS_SEEN[:0:-1], True),
        ({}, scored_rows(100, seed=2), True),
        ({}, scored_rows(100, seed=2, prefix="fresh"), False),
        ({"release.version": "1.1"}, ROWS_SEEN, False),
        ({"release.version": "v1.10"}, ROWS_SEEN, True),
        ({E + "abstention.threshold": 0.5}, ROWS_SEEN, False),
    ],
    ids=["same", "renamed and reordered", "run again", "fresh rows", "new version", "its tag", "same threshold"],
)
def test_what_counts_as_a_sweep(tmp_path, changes, rows, swept):
    first = edit(ROWS, THRESHOLD)
    second = edit(first, {E + "abstention.threshold": 0.6} | changes)
    assert bool(history(tmp_path, first, second, ROWS_SEEN, rows).swept) == swept


def test_loosened_and_dropped_gates(tmp_path):
    before = edit(ANSWERS, {})
    before["evaluations"]["e"]["gates"].append({"metric": "wrong", "at_most": 9})
    now = edit(
        before,
        {
            E + "gates.0.at_most": "2%",
            E + "gates.1.at_least": "30%",
            E + "gates.2": DROP,
            "queue.wait_target.within": "1h",
        },
    )
    found = history(tmp_path, before, now)
    assert [(item.gate.metric, item.now) for item in found.loosened] == [("coverage", 0.3), ("wrong", None)]
    assert found.wait_target.within == 15 * 60
    renamed = edit(now, {"evaluations": {"other": now["evaluations"]["e"]}})
    assert history(tmp_path, before, renamed).loosened == found.loosened


def test_building_again_does_not_hide_a_loosened_gate(tmp_path):
    looser = attempt(tmp_path, edit(ANSWERS, {"release.version": "2", E + "gates.0.at_most": "9%"}))
    found = history_of([entry(1, attempt(tmp_path, ANSWERS)), entry(2, looser)], looser)
    assert [item.now for item in found.loosened] == [0.09]
