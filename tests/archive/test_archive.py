import shutil

import pytest
from tools import first_page
from world import ANSWERS, ROWS, THRESHOLD, E, edit, run, save, scored_rows

import releaserecord


def archive(office, folder, command, *words, trust=None, key="ci"):
    key = ["--key", office.key(key)] if command == "add" else []
    return run("archive", command, *words, "--archive", folder, "--trust", trust or office.trust, *key)


@pytest.fixture(scope="module")
def kept(tmp_path_factory, office):
    """An archive of three entries, and each one's head digest."""
    folder = tmp_path_factory.mktemp("kept") / "archive"
    added = [archive(office, folder, "add", office.folder / name) for name in ("failed", "waiting", "approved")]
    return folder, [ran.out.split()[-1] for ran in added]


def test_adding_again_appends_and_the_list_shows_the_newest(office, kept):
    folder, heads = kept
    assert all(archive(office, folder, "verify", "--head", head).code == 0 for head in heads)
    listed = archive(office, folder, "list", "--format", "json").json
    assert [(item["number"], item["verdict"], item["status"]) for item in listed] == [
        (1, "fail", "superseded"),
        (3, "pass", "not-cleared"),
    ]
    assert [item["history_shown"] for item in listed] == [True, False]
    assert (
        len(archive(office, folder, "list", "--status", "fail", "--system", "assistant", "--format", "json").json) == 1
    )
    assert "assistant" not in archive(office, folder, "list", "--system", "other").out
    stored = [folder / "entries" / number for number in ("000002", "000003")]
    assert [run("verify", entry / "record", "--trust", entry / "trust/trust.yaml").code for entry in stored] == [4, 0]


def swap(folder):
    for old, new in (("000001", "x"), ("000002", "000001"), ("x", "000002")):
        (folder / "entries" / old).rename(folder / "entries" / new)


def close_the_gap(folder):
    shutil.rmtree(folder / "entries/000002")
    (folder / "entries/000003").rename(folder / "entries/000002")


@pytest.mark.parametrize(
    "spoil",
    [
        swap,
        close_the_gap,
        lambda folder: shutil.rmtree(folder / "entries/000001"),
        lambda folder: (folder / "entries/000001/record/record.pdf").unlink(),
        lambda folder: (folder / "entries/000002/record/record.json").write_text("{}"),
        lambda folder: (folder / "entries/000002/trust/trust.yaml").write_text("issuers: []"),
        lambda folder: (folder / "entries/000003/record/note.txt").touch(),
        lambda folder: (folder / "entries/000001/entry.dsse.json").write_text("{}"),
        lambda folder: (file := folder / "entries/000003/entry.dsse.json").write_bytes(file.read_bytes() + b" "),
        lambda folder: (folder / ".gitattributes").unlink(),
    ],
)
def test_any_change_is_found(tmp_path, office, kept, spoil):
    spoil(folder := shutil.copytree(kept[0], tmp_path / "a"))
    assert archive(office, folder, "verify").code == 5


def test_a_cut_tail_is_found_only_with_the_head(tmp_path, office, kept):
    folder = shutil.copytree(kept[0], tmp_path / "a")
    shutil.rmtree(folder / "entries/000003")
    ran = archive(office, folder, "verify")
    assert (ran.code, "cannot find a cut tail" in ran.out) == (0, True)
    assert archive(office, folder, "verify", "--head", kept[1][2]).code == 5


def test_only_authentic_records_and_trusted_keys(tmp_path, office, kept):
    assert archive(office, kept[0], "verify", trust=office.folder / "stranger.crt").code == 5
    assert archive(office, tmp_path / "a", "add", office.folder / "plain", key="stranger").code == 3
    (record := office.copy("plain", tmp_path)).joinpath("record.json").write_text("{}")
    assert archive(office, tmp_path / "a", "add", record).code == 5
    assert not (tmp_path / "a").exists()


@pytest.mark.real_pdfs
def test_page_one_shows_earlier_attempts_and_a_retry_is_unproven(tmp_path, office):
    def build(name, changes, *options):
        bundle = save(tmp_path, edit(ROWS, THRESHOLD | changes), rows=scored_rows(3000))
        return run(
            "build", bundle, "--key", office.key("ci"), "--out", tmp_path / name, "--trust", office.trust, *options
        )

    assert build("first", {E + "abstention.threshold": 0.1, E + "gates.0.at_most": "2%"}).code == 4
    assert office.approve(tmp_path / "first", "safety", "reject", "Too risky.").code == 0
    assert "without the history" not in archive(office, tmp_path / "a", "add", tmp_path / "first").err
    assert build("second", {}, "--archive", tmp_path / "a").code == 4
    page = first_page(tmp_path / "second/record.pdf")
    for words in (
        "Unproven",
        "did not pass this test before",
        "1 earlier attempt: version",
        "and was rejected",
        "loosened to at most 2.5%",
    ):
        assert words in page
    assert "used by 1 earlier" in (tmp_path / "second/record.html").read_text()
    assert (
        run("verify", tmp_path / "second", "--trust", office.issuers, "--evidence", tmp_path / "bundle.json").code == 4
    )
    assert "without the history" not in archive(office, tmp_path / "a", "add", tmp_path / "second").err
    assert build("quiet", {}).code == 0
    assert "`abstention.threshold` changed" in archive(office, tmp_path / "a", "add", tmp_path / "quiet").err


def test_an_earlier_copy_cannot_hide_a_sign_off(tmp_path, office):
    rejected = office.copy("waiting", tmp_path)
    assert office.approve(rejected, "safety", "reject", "Too risky.").code == 0
    records = [office.folder / "half", office.folder / "waiting", rejected, office.folder / "approved", rejected]
    assert [archive(office, tmp_path / "a", "add", record).code for record in records] == [0, 3, 0, 3, 0]
    assert [item["status"] for item in archive(office, tmp_path / "a", "list", "--format", "json").json] == ["rejected"]


def test_a_mistyped_archive_is_not_taken_for_an_empty_one(tmp_path, office):
    options = [
        "--key",
        office.key("ci"),
        "--out",
        tmp_path / "r",
        "--trust",
        office.trust,
        "--archive",
        tmp_path / "typo",
    ]
    ran = run("build", save(tmp_path, ANSWERS), *options)
    assert (ran.code, "no archive at" in ran.err, "make an empty folder" in ran.err) == (3, True, True)
    assert not (tmp_path / "r").exists()


def test_history_cannot_be_typed(tmp_path, office):
    bundle = edit(ANSWERS, {"history": {"records": 0, "attempts": 0, "not_passed": 0, "rejections": 0}})
    with pytest.raises(releaserecord.Refusal, match="history"):
        releaserecord.build(bundle, office.key("ci"), tmp_path / "r")
