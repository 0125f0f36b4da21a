"""`archive add --evidence`: the rows are recounted from the archive alone, and may be erased."""

import errno
import gzip
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up_files import SAMPLES, lm_eval_log, workbook
from retrieval import TREC, as_trec, queries, write_trec
from world import ANSWERS, ROWS, THRESHOLD, E, edit, run, save, scored_rows

import releaserecord
from releaserecord.bundle.parsing import tree
from releaserecord.bundle.parsing.rewriting import as_yaml
from releaserecord.workflows import archive as archiving
from releaserecord.workflows.steps import writing
from releaserecord.workflows.steps.recount import recount

TESTS = Path(__file__).parents[1]
AGREES = "the evidence gives the same digests and counts"
HEADER, *BODY = scored_rows(60)


@pytest.fixture(scope="module")
def office(blank_office):
    return blank_office


class Team:
    """A team's folder, the record that it built, and an archive."""

    def __init__(self, folder, office):
        self.folder, self.office = folder, office
        self.work = folder / "alices-laptop" / "work"
        self.work.mkdir(parents=True)
        self.record, self.archive = folder / "record", folder / "archive"
        self.trust = ["--trust", office.issuers]

    def write(self, name, rows):
        path = self.work / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = "".join(",".join(map(str, row)) + "\n" for row in rows).encode()
        path.write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
        return path

    def build(self, bundle, *options, **files):
        self.bundle = save(self.work, bundle, **files)
        ran = run("build", self.bundle, "--key", self.office.key("ci"), "--out", self.record, *self.trust, *options)
        assert ran.code in (0, 4), ran.err

    def command(self, name, *words):
        return run("archive", name, "--archive", self.archive, *self.trust, *words)

    def add(self, *options):
        return self.command("add", self.record, "--key", self.office.key("ci"), *options)

    @property
    def evidence(self):
        return self.archive / "entries/000001/evidence"

    def stored(self):
        return sorted(path.relative_to(self.evidence).as_posix() for path in self.evidence.rglob("*") if path.is_file())

    def recount(self, evidence):
        return run("verify", self.evidence.parent / "record", *self.trust, "--evidence", evidence)

    def archive_and_leave(self, *options):
        """Adds the record, deletes the originals, moves the archive, and recounts. Gives the stored bundle."""
        added = self.add("--evidence", self.bundle, *options)
        assert added.code == 0, added.err
        shutil.rmtree(self.work.parent)
        self.archive = self.archive.rename(self.folder / "moved [1]")
        ran = self.recount(self.evidence)
        assert AGREES in ran.out, ran.err
        assert self.command("verify").code == 0
        text = (self.evidence / "bundle.yaml").read_text()
        assert "alice" not in text + "".join(self.stored())
        return yaml.safe_load(text)


@pytest.fixture
def team(tmp_path, office, blank_pdfs):
    return Team(tmp_path, office)


@pytest.fixture
def archived(team):
    team.build(edit(ROWS, {E + "rows.join": "more.csv"}), rows=[HEADER, *BODY], more=[["id", "note"], ["t1", "a"]])
    added = team.add("--evidence", team.bundle)
    assert "entries/000001/evidence" in added.out and "personal data" in added.out
    return team


def test_files_from_anywhere_keep_their_names_and_their_order(team):
    shards = [team.write(f"run/{number}/rows.csv", [HEADER, *BODY[number - 1 :: 12]]) for number in range(1, 13)]
    team.write("../before/rows.csv.gz", scored_rows(60, seed=2))
    team.write("../before/unread.csv", scored_rows(5))
    tuning = team.write("../tuning/a.csv", scored_rows(20, prefix="d"))
    workbook(team.work / "topics.xlsx", Topics=[["id", "topic"], *([row[0], "orders"] for row in BODY)])
    changes = {
        E + "rows": {"path": "run/*/rows.csv", "join": [{"path": "topics.xlsx", "sheet": "Topics"}]},
        E + "baseline": {"name": "topics.xlsx", "rows": "../before/rows.csv.gz"},
        E + "development": {"rows": [str(tuning.parent)]},
        "release.artifacts": [str(team.work / "model.bin")],
    }
    team.build(edit(ROWS, THRESHOLD | changes), **{"model.bin": b"made-up weights"})
    in_order = [shard.read_bytes() for shard in shards]
    stored = team.archive_and_leave()
    evaluation = stored["evaluations"]["e"]
    assert [(team.evidence / name).read_bytes() for name in evaluation["rows"]["path"]] == in_order
    assert evaluation["baseline"]["name"] == "topics.xlsx"
    assert {Path(name).name for name in team.stored()} == {
        "bundle.yaml",
        "rows.csv",
        "rows.csv.gz",
        "topics.xlsx",
        "a.csv",
    }
    assert [list(artifact) for artifact in stored["release"]["artifacts"]] == [["name", "sha256"]]


def test_a_folder_of_parquet_parts(team):
    frame = pd.DataFrame(BODY, columns=HEADER).assign(site=["north", "south"] * 30)
    for site, part in frame.groupby("site"):
        (team.work / f"alices/site={site}").mkdir(parents=True)
        part.drop(columns="site").to_parquet(team.work / f"alices/site={site}/part.parquet")
    (team.work / "alices/_SUCCESS").touch()
    team.build(edit(ROWS, {E + "rows": {"path": "alices", "slices": ["site"]}, E + "no_slices": None}))
    team.archive_and_leave()
    assert team.stored() == ["1/site=north/part.parquet", "1/site=south/part.parquet", "bundle.yaml"]


def test_a_trec_run_with_its_judgements(team):
    write_trec(team.work, *as_trec(queries()))
    team.build(TREC)
    team.archive_and_leave()


def test_a_file_that_a_reader_opens_beside_the_named_one(team):
    lm_eval_log(team.work)
    (team.work / "results_of_another_run.json").write_text("{}")
    team.build(edit(ROWS, {E + "rows": {"path": SAMPLES, "format": "lm_eval", "filter": "loose"}}))
    team.archive_and_leave()
    assert [name.partition("_2026")[0] for name in team.stored()] == ["1/results", "1/samples_sums", "bundle.yaml"]


@pytest.mark.parametrize("file", ["", "/record.html"])
def test_an_earlier_record_as_the_baseline(team, office, file):
    earlier = office.copy("plain", team.work.parent)
    team.build(edit(ANSWERS, {E + "baseline": {"name": "before", "record": f"{earlier}{file}"}}))
    team.archive_and_leave()


def test_an_earlier_record_is_read_after_its_key_has_expired(team, office, clock):
    team.build(edit(ANSWERS, {E + "baseline": {"name": "before", "record": str(office.folder / "plain")}}))
    record = releaserecord.verify(team.record, office.issuers).record.content
    clock("2090-01-01")
    assert list(recount(record, team.bundle, office.issuers).records_named) == [str(office.folder / "plain")]
    assert run("check", team.bundle, *team.trust).code == 5


def test_settings_are_applied_and_what_was_not_used_is_left_out(team):
    team.write("other.csv", [HEADER, *BODY])
    options = ["--set", "evaluations.e.rows.path=other.csv", "--set", "release.details={a: 010, b: no, c: 1.10}"]
    team.build(ROWS, *options)
    assert team.add("--evidence", team.bundle).code == 3
    assert team.add(*options).code == 3
    unused = {"token": "alices-secret", "evaluations.more": edit(ROWS, {E + "rows.path": "/alice"})["evaluations"]["e"]}
    save(team.work, edit(ROWS, unused | {E + "development": {"rows": "/home/alice/tuning.csv"}}))
    stored = team.archive_and_leave(*options)
    assert stored["release"]["details"] == {"a": "010", "b": "no", "c": "1.10"}
    assert team.stored() == ["1/other.csv", "bundle.yaml"]


def test_a_released_file_is_compared_only_if_it_is_at_hand(team):
    team.build(edit(ANSWERS, {"release.artifacts": ["model.bin"]}), **{"model.bin": b"made-up weights"})
    (team.work / "model.bin").write_bytes(b"other weights")
    assert team.add("--evidence", team.bundle).code == 5
    (team.work / "model.bin").unlink()
    team.archive_and_leave()


TEXTS = st.text(st.characters(codec="utf-8")) | st.sampled_from(["<<", "no", "010", "1.10", "~", "a\x85b", "? a: b #c"])


@settings(max_examples=60)
@given(st.dictionaries(TEXTS.map(str.strip), TEXTS | st.lists(TEXTS, max_size=3), min_size=1, max_size=4))
def test_any_text_reads_back(keys):
    assert tree.parse(as_yaml(keys).decode(), is_json=False).value == keys


@pytest.mark.parametrize(
    ("record", "bundle", "trust"),
    [
        ("format-1/wider/cutoff/record", "format-1/wider/cutoff", "format-1/wider/trust.yaml"),
        ("format-2/archive/entries/000004/record", "format-2/agent", "format-2/trust.yaml"),
    ],
)
def test_an_older_record_with_its_joins_and_its_queue_log(team, office, record, bundle, trust):
    keys = (TESTS / trust).parent / "keys"
    listed = {"issuers": [str(keys / "ci.crt"), str(office.issuers)]}
    listed["approvers"] = {role: [str(keys / f"{role}.crt")] for role in ("product", "safety")}
    (team.folder / "trust.yaml").write_text(json.dumps(listed))
    team.trust = ["--trust", team.folder / "trust.yaml"]
    team.record, team.bundle = TESTS / record, TESTS / bundle / "bundle.yaml"
    team.archive.mkdir()
    team.archive_and_leave()


def test_other_rows_are_refused_with_nothing_added(team):
    team.build(ROWS, rows=[HEADER, *BODY])
    team.write("rows.csv", [HEADER, *BODY[1:]])
    ran = team.add("--evidence", team.bundle)
    assert (ran.code, "is not the one that the record was built from" in ran.err) == (5, True)
    assert not team.archive.exists()


def test_rows_that_change_before_they_are_copied_add_nothing(archived, monkeypatch):
    append = archiving.append
    monkeypatch.setattr(archiving, "append", lambda *given: archived.write("rows.csv", [HEADER]) and append(*given))
    ran = archived.add("--evidence", archived.bundle)
    assert (ran.code, "changed after it was counted" in ran.err) == (3, True)
    assert archived.command("verify", "--format=json").json["entries"] == 1
    assert len(list(archived.archive.rglob("rows.csv"))) == 1


def test_a_full_disk_leaves_no_rows_behind(archived, monkeypatch):
    def fill_up(original, to):
        to.write(b"id,")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(writing, "_copy", fill_up)
    assert archived.add("--evidence", archived.bundle).code == 1
    assert len(list(archived.archive.rglob("rows.csv"))) == 1


def test_rows_may_be_larger_than_any_record(team, monkeypatch):
    team.build(ROWS, rows=[[*HEADER, "note"], *([*row, "x" * 20_000] for row in BODY)])
    monkeypatch.setattr("releaserecord.signing.folder.LARGEST_FILE", 1_000_000)
    team.archive_and_leave()


@pytest.mark.parametrize(("erased", "state"), [("", "erased"), ("2", "partly erased")])
def test_erased_evidence_is_reported_and_is_no_fault(archived, erased, state):
    assert AGREES in archived.recount(archived.evidence / "bundle.yaml").out
    shutil.rmtree(archived.evidence / erased)
    for evidence in (archived.evidence, archived.evidence / "bundle.yaml"):
        ran = archived.recount(evidence)
        assert (ran.code, f"the evidence of entry 1 was {state}" in ran.err) == (3, True)
    assert archived.command("renew", "--key", archived.office.key("ci")).code == 0
    ran = archived.command("verify")
    assert (ran.code, f"The evidence of entry 1 was {state}" in ran.out) == (0, True)
    assert archived.command("verify", "--format=json").json["erased_evidence"] == [1]
    (listed,) = archived.command("list", "--format=json").json
    assert (listed["evidence"], listed["evidence_state"]) == ("entries/000001/evidence", state)


@pytest.mark.parametrize(("name", "fault"), [("2/rows.csv", "altered"), ("bundle.yaml", "altered"), ("2/a", "added")])
def test_altered_or_added_evidence_is_a_fault(archived, name, fault):
    shutil.rmtree(archived.evidence / "1")
    (archived.evidence / name).write_text("id\n")
    ran = archived.command("verify")
    assert (ran.code, f"`evidence/{name}` was {fault}" in ran.err) == (5, True)


def test_the_list_finds_the_evidence_in_an_earlier_entry(archived):
    assert archived.add().code == 0
    assert "entries/000001/evidence" in archived.command("list").out
    ran = archived.recount(archived.archive / "entries/000002/evidence")
    assert (ran.code, "entry 2 was added without evidence" in ran.err) == (3, True)
