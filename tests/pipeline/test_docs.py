"""The docs' examples and commands are run as they are written."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import duckdb
import pytest
import yaml
from blank import Blank
from made_up_files import inspect_log, workbook
from tools import first_page, tool
from world import ANSWERS, CLASS_ROWS, DROP, ROWS, THRESHOLD, E, assessed, edit, run, save, sliced

from releaserecord.example.router.story import demo_files, files
from releaserecord.record.metrics import METRICS

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)
    assert found
    return found


def shell(folder, *scripts):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    return tool(
        "bash", "-ec", "\n".join(scripts), cwd=folder, env=os.environ | {"PATH": path}, stdin=subprocess.DEVNULL
    )


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The example, taken through the documented workflow."""
    folder = tmp_path_factory.mktemp("released")
    for name, content in (files() | {"deploy": b"#!/bin/sh\ntouch deployed\n"}).items():
        (folder / name).write_bytes(content)
    (folder / "deploy").chmod(0o755)
    for name in ("ci", "product", "safety"):
        run("keygen", folder / "keys" / name, "--name", name, "--no-passphrase")
    shell(folder, *blocks("docs/pipeline.md", "sh"))
    return folder


def test_the_workflow_deploys_only_the_cleared_file(released):
    assert (released / "summary.md").read_text().startswith("## Pass")
    assert (released / "record/record.html").stat().st_size < 300_000
    (released / "deployed").unlink()
    assert "cleared, live" in shell(released, "releaserecord archive list --archive archive --trust trust.yaml").stdout
    job = blocks("docs/pipeline.md", "sh")[0].partition("# In the deploy job\n")[2].strip()
    shell(released, job.replace("router.model", "tickets.csv") + " || [ $? = 5 ]")
    assert not (released / "deployed").exists()


def test_the_other_pages_commands(released):
    said = shell(released, *blocks("docs/methods.md", "sh"), *blocks("docs/queue.md", "sh")).stdout
    assert "threshold: 0." in said and (released / "handoff/handoff.pdf").exists()
    functions = blocks("docs/pipeline.md", "python")[0]
    assert tool(sys.executable, "-c", functions, cwd=released).stdout.endswith("False\n")


def test_the_auditors_commands(released):
    tool("jq", "--version")
    _, *others, cosign = [block for block in blocks("docs/auditors.md", "sh") if "check_passkey" not in block]
    said = shell(released, *others).stdout
    assert (said.count("Verified OK"), said.count("Signature is Valid"), "INTACT" in said) == (3, 3, True)
    tool("cosign", "version")
    assert "Verified OK" in shell(released, cosign).stderr


def test_an_auditors_three_questions_are_answered_from_a_copy_alone(tmp_path, blank_office, clock, monkeypatch):
    monkeypatch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)
    office, team, auditor = blank_office, tmp_path / "team", tmp_path / "auditor"
    for folder in (team, auditor):
        folder.mkdir()
        for name in ("ci.crt", "safety.crt"):
            shutil.copy(office.folder / name, folder)
        (folder / "trust.yaml").write_text("issuers: [ci.crt]\napprovers: {safety: [safety.crt]}\narchive: kept\n")
    (team / "kept").mkdir()
    day = datetime.now(UTC).date() + timedelta(days=1)
    clock(f"{day} 12:00")
    rows = [["id", "outcome"], *([number, "right"] for number in range(500))]
    bundle = save(team, edit(ROWS, {"sign_off": ["safety"]}), rows=rows)
    record, signing = team / "record", ["--trust", team / "trust.yaml", "--key", office.key("ci")]
    assert run("build", bundle, "--out", record, *signing).code == 0
    assert office.approve(record, "safety", trust=team / "trust.yaml").code == 0
    assert run("archive", "add", record, "--evidence", bundle, *signing).code == 0
    assert run("archive", "event", record, "--what", "deployed", *signing).code == 0
    clock(f"{day + timedelta(days=1)} 12:00")
    assert run("archive", "event", record, "--what", "withdrawn", "--comment", "Made up.", *signing).code == 0
    shutil.move(team / "kept", auditor / "archive")
    shutil.rmtree(team)

    monkeypatch.chdir(auditor)
    script = blocks("docs/auditors.md", "sh")[0].replace("\\\n", "").replace("2027-06-30", str(day))
    live, word, recount = (run(*shlex.split(command)[1:]) for command in script.splitlines())
    assert [live.code, word.code, recount.code] == [0, 0, 0]
    assert "cleared, live" in live.out and "entries/000001/evidence" in live.out
    assert all(said in word.out for said in ("issued by Test ci", "approve, by Test safety", "noted by Test ci"))
    assert "the evidence gives the same digests and counts" in recount.out


def test_the_bundle_page_lists_every_metric():
    page = (ROOT / "docs/bundle.md").read_text().lower()
    assert all(f"| `{m.name}` | {m.meaning.lower()} | `{m.rule}` |" in page for m in METRICS.values())


def test_the_queue_page(tmp_path):
    queue = yaml.load(blocks("docs/queue.md", "yaml")[0], yaml.BaseLoader)
    assert assessed(tmp_path, ANSWERS | queue, queue=files()["queue.csv"]).queue.observed.requests > 1000


@pytest.mark.parametrize(
    "example",
    # The JSON example is run in test_json_shapes.py, and the TREC one below.
    [example for example in blocks("docs/inputs.md", "yaml") if not re.search("records:|trec", example)],
    ids=lambda text: re.search(r"path: (\S+)", text)[1],
)
def test_each_input_example(tmp_path, example):
    table = [["ticket", "gold", "routed_to", "confidence", "model", "language", "tier"]]
    table += [[n, "a", routed, 0.9, "v2", "en", "free"] for n, routed in enumerate(("a", "b", "ABSTAIN"))]
    save(tmp_path, {}, results=table)
    save(tmp_path, {}, answers="id,prediction\n1,a\n2,b\n3,a\n", labels="id,label\n2,a\n1,a\n")
    (tmp_path / "out").mkdir()
    for n, outcome in enumerate(("right", "wrong", "escalated")):
        (tmp_path / f"out/part-{n}.jsonl").write_text(json.dumps({"id": n, "outcome": outcome}))
    workbook(tmp_path / "results.xlsx", Test=table)
    inspect_log(tmp_path, "run.eval", ["C", "I", "N"])
    rows = yaml.load(example, yaml.BaseLoader)["rows"]
    counts = (
        assessed(tmp_path, edit(ROWS, {E + "rows": rows} | ({E + "no_slices": DROP} if "slices" in rows else {})))
        .evaluations["e"]
        .counts
    )
    assert counts.right and counts.wrong and counts.eligible == 3


def test_the_trec_example(tmp_path):
    (example,) = (example for example in blocks("docs/inputs.md", "yaml") if "trec" in example)
    bundle = yaml.load(blocks("docs/bundle.md", "yaml")[0], yaml.BaseLoader)
    ranking = {"kind": "ranking", "k": 10, "no_slices": "Made up.", "gates": [{"metric": "mrr", "at_least": 0.9}]}
    bundle["evaluations"]["main"] |= ranking | yaml.safe_load(example)
    hits = "".join(f"q{n} Q0 d{n} 1 9 bm25\n" for n in range(100))
    qrels = "".join(f"q{n} 0 d{n} 2\n" for n in range(100))
    assert assessed(tmp_path, bundle, **{"run.txt": hits, "qrels.txt": qrels}).verdict == "pass"


def test_the_group_by_gives_the_raw_rows_figures(tmp_path):
    db = duckdb.connect()
    db.sql(f"""CREATE TABLE results AS SELECT chr(97 + (i % 3)::INTEGER) AS gold,
        chr(97 + (i % 7 % 3)::INTEGER) AS routed_to,
        i % 2 AS language, i % 5 AS tier, (i * 37 % 1000) / 1000 AS confidence FROM range(5000) AS t(i);
        COPY results TO '{tmp_path}/rows.csv';
        COPY ({blocks("docs/inputs.md", "sql")[0]}) TO '{tmp_path}/counts.parquet'""")
    bundle = edit(CLASS_ROWS, THRESHOLD | sliced("language", "tier") | {E + "abstention.threshold": 0.29})
    raw = assessed(
        tmp_path,
        edit(bundle, {E + "rows.columns": {"label": "gold", "prediction": "routed_to", "score": "confidence"}}),
    )
    summed = assessed(tmp_path, edit(bundle, {E + "rows.path": "counts.parquet"}))
    assert (raw.gates, raw.evaluations["e"].slices) == (summed.gates, summed.evaluations["e"].slices)


def test_the_demo_runs_and_can_be_run_again(tmp_path):
    (tmp_path / "earlier.txt").write_text("kept")
    said = tool(sys.executable, "-m", "releaserecord", "demo", "--out", tmp_path).stdout
    places = [said.index(words) for words in ("Refused", "FAIL", "PASS", "CLEARED", "Not authentic", "register.html")]
    assert places == sorted(places)
    page_1 = first_page(tmp_path / "run-2/record/record.pdf")
    assert len(page_1.split()) <= 400 and "Safety lead (demo)" in page_1 and "had 1 earlier attempt" in page_1
    register = (tmp_path / "run-2/register.html").read_text()
    assert "2.4.0-rc1" in register and "A made-up rollout." in register
    assert "Stale log" not in (tmp_path / "run-2/handoff/handoff.html").read_text()
    assert sorted(os.listdir(tmp_path)) == ["earlier.txt", "run-2"]


@pytest.mark.parametrize("now", ["2025-03-30 02:30Z", "2027-01-04 09:29Z", "2031-06-14 23:59Z"])
def test_the_demos_logs_follow_the_clock(now):
    now = datetime.fromisoformat(now)
    moved = demo_files(now)
    times_of_day = [re.sub(rb"\d{4}-\d\d-\d\d", b"", example["queue.csv"]) for example in (files(), moved)]
    assert times_of_day[0] == times_of_day[1]
    as_of = yaml.safe_load(moved["bundle.yaml"])["queue"]["log"]["as_of"]
    assert timedelta(0) <= now - datetime.fromisoformat(as_of + "Z") < timedelta(weeks=1)
    last_arrival = moved["queue-today.csv"].decode().splitlines()[-1].split(",")[1]
    assert timedelta(0) <= now - datetime.fromisoformat(last_arrival + "Z") < timedelta(days=1)


def test_links_lead_somewhere():
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")):
        for target, anchor in re.findall(r'(?:\]\(|src=")([\w./-]+)#?([\w-]*)', page.read_text()):
            assert (page.parent / target).exists(), (page, target)
            heading = rf"# {anchor.replace('-', ' ')}\??\n"  # an anchor drops a question mark
            assert not anchor or re.search(heading, (page.parent / target).read_text().lower()), (page, anchor)
