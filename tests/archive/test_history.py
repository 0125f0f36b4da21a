"""What an archive's entries say about a new record. Nothing here is signed."""

from world import ANSWERS, DROP, E, counted_with_digests, edit, save

from releaserecord.archive.chain.entry import Entry
from releaserecord.archive.history.attempt import NewRecord, attempt_of
from releaserecord.archive.history.earlier import history_of
from releaserecord.archive.index import Index
from releaserecord.record.documents.archive_entry import EntryClaim


def attempt(folder, bundle, rows=None):
    found = counted_with_digests(save(folder, bundle, **({"rows": rows} if rows else {})), None)
    return attempt_of(found.counted, found.sources)


def history_after(entries, noted):
    return history_of(Index(entries), NewRecord(noted, {}))


def entry(number, earlier):
    standing = {"verdict": "pass", "status": "awaiting", "sign_offs": {}, "history_shown": True}
    place = {"number": number, "previous": None, "added_at": "2026-01-01T00:00:00Z"}
    return Entry(b"", EntryClaim(**dict(earlier), record=f"{number:064}", **standing, **place))


def history(folder, before, now, before_rows=None, now_rows=None):
    return history_after([entry(1, attempt(folder, before, before_rows))], attempt(folder, now, now_rows))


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
    found = history_after([entry(1, attempt(tmp_path, ANSWERS)), entry(2, looser)], looser)
    assert [item.now for item in found.loosened] == [0.09]
