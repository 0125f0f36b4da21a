"""What a killed command leaves beside its output."""

from releaserecord.counting.scratch import scratch_folder
from releaserecord.workflows.steps.writing import write_file, write_folder


def test_the_next_write_removes_what_a_killed_command_left_and_nothing_else(tmp_path):
    with scratch_folder(tmp_path) as live:
        (tmp_path / ".releaserecord-0123456789ab.tmp" / "output").mkdir(parents=True)
        (tmp_path / ".releaserecord-ba9876543210.tmp").write_text("half")
        (tmp_path / ".releaserecord-notes.tmp").write_text("a user's own")
        write_folder(tmp_path / "out", {"a": b"a"})
        assert {path.name for path in tmp_path.iterdir()} == {live.name, "out", ".releaserecord-notes.tmp"}
    write_file(tmp_path / "file", b"b")
    assert {path.name for path in tmp_path.iterdir()} == {"out", "file", ".releaserecord-notes.tmp"}
