"""Times releaserecord and its peers as whole processes, checks that they agree, and prints each target's ratio."""

import argparse
import compileall
import io
import json
import math
import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

import archives
import data
import formats
import ranking
from data import DIMENSIONS, THRESHOLD, WORK, bundle, rows
from pyhanko.pdf_utils.reader import PdfFileReader
from timing import at_least, at_most, once, ratio, side_by_side

import releaserecord
from releaserecord.archive.chain.entry import folder_of

HERE = Path(__file__).parent.resolve()
TOOL, PEERS = [sys.executable, "-m", "releaserecord"], WORK / "peers/bin/python"
ONLY_IMPORTS = "import duckdb, numpy, rich.table, scipy.special, typer, yaml; from pydantic import BaseModel"
FROM_PYTHON = "import sys, releaserecord; releaserecord.check(sys.argv[1])"
WITHOUT_SEARCHES = """
from releaserecord.assess.figures import curve, findings
from releaserecord.cli.main import main
from releaserecord.counting.rows.count import results
from releaserecord.record.figures.evaluation import Areas
findings.weak_slices = findings.coverage_gaps = findings.label_gaps = lambda system: findings.Search([], 0)
results.count_pairs = lambda sliced: []
curve.areas = lambda system: Areas(aurc=None, augrc=None)
main()
"""


def check(path):
    return [*TOOL, "check", path, "--format", "json"]


def build(path):
    return [*TOOL, "build", path, "--key", "ci.pem", "--out", "record"]


def peer(name, count, python=sys.executable):
    return [python, HERE / "peers.py", name, rows(count), str(THRESHOLD), *DIMENSIONS]


def peers_python():
    """Evidently needs an old pandas, so it and the other libraries of metrics have an environment of their own.

    That is made on first use, and whenever its pins change.
    """
    pins, installed = HERE / "peers.txt", WORK / "peers/installed.txt"
    if not installed.exists() or installed.read_text() != pins.read_text():
        subprocess.run([sys.executable, "-m", "venv", WORK / "peers"], check=True)
        subprocess.run([PEERS, "-m", "pip", "install", "-q", "-r", pins], check=True)
        shutil.copy(pins, installed)
    return PEERS


def clear():
    data.remove("record")


def build_anew(count):
    clear()
    once(build(bundle("sized", rows(count))))


def require_same_accuracies(assessment, found, peers):
    ours = json.loads(assessment)["evaluations"]["e"]
    blocks = {"all": ours}
    for values in ours["slices"].values():
        blocks |= values
    for name in peers:
        theirs = json.loads(found[name].printed)
        assert theirs, name
        for key, accuracy in theirs.items():
            assert math.isclose(blocks[key]["metrics"]["accuracy"]["value"], accuracy), (name, key)


def start_up(count, repeats):
    small = bundle("small", rows(1000))
    commands = {
        "imports": [sys.executable, "-c", ONLY_IMPORTS],
        "check, 1,000 rows": [*TOOL, "check", small],
        "the same, as JSON": check(small),
    }
    found = side_by_side(commands, repeats)
    at_most(*ratio(found, "check, 1,000 rows", "imports"), 1.25)
    at_most(*ratio(found, "the same, as JSON", "imports"), 1.25)


def pandas(count, repeats):
    found = side_by_side({"check": check(bundle("plain", rows(count))), "pandas": peer("pandas", count)}, repeats)
    require_same_accuracies(found["check"].printed, found, ["pandas"])
    at_most(*ratio(found, "check", "pandas"), 1.2)


def polars(count, repeats):
    ours = "check, 10x rows"
    found = side_by_side({ours: check(bundle("ten", rows(10 * count))), "Polars": peer("Polars", 10 * count)}, repeats)
    require_same_accuracies(found[ours].printed, found, ["Polars"])
    at_most(*ratio(found, ours, "Polars"), 1.1)


def report(count, repeats):
    """Evidently runs once, as one run is long enough to even out the machine's noise."""
    plain = bundle("plain", rows(count))
    peers = {name: peer(name, count, peers_python()) for name in ("Evidently", "Evidently, integers")}
    found = side_by_side({"build": build(plain)}, repeats, clear) | side_by_side(peers, 1)
    require_same_accuracies(once(check(plain)).printed, found, peers)
    at_least(*ratio(found, "Evidently", "build"), 10)
    at_most(*ratio(found, "build", "Evidently, integers"), 1)
    print(f"Evidently's HTML: {(WORK / 'evidently.html').stat().st_size / 1000:.0f} kB")


def inputs(count, repeats):
    """Has no targets. It shows whether what is gained on the usual file and command holds for others."""
    plain = bundle("plain", rows(count))
    commands = {
        "check": check(plain),
        "from Python": [sys.executable, "-c", FROM_PYTHON, plain],
        "Parquet": check(bundle("parquet", data.parquet_rows(count))),
        "answers with no score": check(data.answers_bundle("unscored", data.unscored_answers(count), DIMENSIONS)),
    }
    side_by_side(commands, repeats)


def libraries(count, repeats):
    peers = {name: peer(name, count, peers_python()) for name in ("scikit-learn", "Fairlearn")}
    found = side_by_side({"check": check(bundle("plain", rows(count)))} | peers, repeats)
    require_same_accuracies(found["check"].printed, found, peers)
    at_least(*ratio(found, "scikit-learn", "check"), 10)


def groups(count, repeats):
    path = data.grouped_rows(10 * count)
    commands = {
        "10x rows, no groups": check(bundle("ungrouped", path)),
        "10x rows, in groups": check(bundle("grouped", path, mapping={"columns": {"group": "conversation"}})),
    }
    found = side_by_side(commands, repeats)
    at_most(*ratio(found, "10x rows, in groups", "10x rows, no groups"), 2)
    at_most("GB in groups", found["10x rows, in groups"].gigabytes, 1.5)


def auc(count, repeats):
    path = data.scored_rows(count)
    gates = [{"metric": "recall", "at_least": "80%"}, {"metric": "coverage", "at_least": "85%"}]
    commands = {
        "check": check(bundle("plain", rows(count))),
        "with an AUC": check(bundle("auc", path, gates=[*gates, {"metric": "auc", "at_least": 0.8}])),
    }
    at_most(*ratio(side_by_side(commands, repeats), "with an AUC", "check"), 2)


def classes(count, repeats):
    commands = {"check": check(bundle("plain", rows(count)))}
    commands |= {f"{number} classes": check(data.equal_classes_bundle(count, number)) for number in (10, 100)}
    found = side_by_side(commands, repeats)
    for name in ("10 classes", "100 classes"):
        at_most(*ratio(found, name, "check"), 2)


def growth(count, repeats):
    for name, distinct in (("check", False), ("check, distinct", True)):
        larger = f"{name}, 10x rows"
        commands = {
            name: check(bundle("one", rows(count, distinct))),
            larger: check(bundle("ten", rows(10 * count, distinct))),
        }
        found = side_by_side(commands, repeats)
        at_most(*ratio(found, larger, name), 10)
        at_most(f"GB for {larger}", found[larger].gigabytes, 1.5)


def features(count, repeats):
    path = rows(count)
    plain = check(bundle("plain", path))
    counted = json.loads(once(plain).printed)["bundle"]["evaluations"]["e"]
    commands = {
        "check": plain,
        "searches off": [sys.executable, "-c", WITHOUT_SEARCHES, *plain[len(TOOL) :]],
        "with development rows": check(bundle("dev", path, development={"rows": rows(count // 10, prefix="d")})),
        "with baseline rows": check(bundle("base", path, baseline={"name": "old", "rows": rows(count, True)})),
        "with replay": check(bundle("replay", path, replay=True)),
        "log and typed counts": check(bundle("log", None, log_path=data.log(count), **counted, rows=None)),
    }
    found = side_by_side(commands, repeats)
    at_most(*ratio(found, "check", "searches off"), 1.2)
    at_most(*ratio(found, "with development rows", "check"), 1.2)
    at_most(*ratio(found, "with baseline rows", "check"), 1.2)
    at_most(*ratio(found, "with replay", "check"), 1.5)
    at_most(*ratio(found, "log and typed counts", "check"), 2)


def agents(count, repeats):
    path = data.agent_rows(count)
    commands = {
        "check": check(data.agent_bundle("agent-plain", path)),
        "five checks, two measures": check(data.agent_bundle("agent", path, data.CHECKS, data.MEASURES)),
    }
    at_most(*ratio(side_by_side(commands, repeats), "five checks, two measures", "check"), 1.5)
    kilobytes = {}
    for size in dict.fromkeys((10_000, count)):
        clear()
        once(build(data.agent_bundle("agent-sized", data.agent_rows(size), data.CHECKS, data.MEASURES)))
        kilobytes[size] = (WORK / "record/record.html").stat().st_size / 1000
        print(f"HTML for {size:,} rows: {kilobytes[size]:.0f} kB")
    at_most("HTML / HTML for 10,000 rows", kilobytes[count] / kilobytes[10_000], 1.2)


def scores(count, repeats):
    commands = {job: check(data.scores_bundle(job, count)) for job in data.SCORES}
    found = side_by_side({"check": check(bundle("plain", rows(count)))} | commands, repeats)
    for job in data.SCORES:
        at_most(*ratio(found, job, "check"), 2)
        smaller = once(check(data.scores_bundle(job, count // 100)))
        at_most(f"JSON of {job} / for a hundredth of the rows", len(found[job].printed) / len(smaller.printed), 1.2)


def grades(count, repeats):
    ours = "a judge's scores, with an audit and a threshold"
    judged = data.judged_bundle("judged", data.judged_rows(count))
    found = side_by_side({"check": check(bundle("plain", rows(count))), ours: check(judged)}, repeats)
    at_most(*ratio(found, ours, "check"), 2)


def where(count, repeats):
    commands = {}
    for size in (3, 300):
        kept = {"where": {"task": [f"task{index}" for index in range(size)]}}
        commands[f"where, {size} values"] = check(bundle(f"where-{size}", data.rows_with_task(count), mapping=kept))
    at_most(*ratio(side_by_side(commands, repeats), "where, 300 values", "where, 3 values"), 1.2)


def answers(count, repeats):
    commands = {}
    for name, size in (("long answers", count // 1000), ("twice as many", count // 500)):
        commands[name] = check(data.answers_bundle(f"answers-{size}", data.long_answers(size)))
    found = side_by_side(commands, repeats)
    at_most(*ratio(found, "twice as many", "long answers"), 2)
    at_most("GB for twice as many", found["twice as many"].gigabytes, 1)


def shapes(count, repeats):
    commands = {
        "8 columns": check(bundle("narrow", rows(2000))),
        "3,000 columns": check(bundle("wide", data.wide_rows(2000, unused=2992))),
        "sheet": check(bundle("sheet", data.sheet())),
        "sheet, far cell": check(bundle("far", data.sheet(far_cell="XFD1048576"))),
    }
    found = side_by_side(commands, repeats)
    at_most("GB, 3,000 columns / 8 columns", found["3,000 columns"].gigabytes / found["8 columns"].gigabytes, 2)
    at_most(*ratio(found, "sheet, far cell", "sheet"), 1.2)
    at_most("GB, sheet, far cell / sheet", found["sheet, far cell"].gigabytes / found["sheet"].gigabytes, 1.2)


def handoff(count, repeats):
    build_anew(1000)
    actions = count // 100
    options = ["--trust", "ci.crt", "--key", "ci.pem", "--out", "handoff", "--as-of", "2026-02-01"]
    words = [*TOOL, "handoff", "record", "--log", data.attempted_log(actions), *options]
    side_by_side({f"handoff, {actions:,} attempted": words}, repeats, lambda: data.remove("handoff"))
    pdf = PdfFileReader(io.BytesIO((WORK / "handoff/handoff.pdf").read_bytes()))
    at_most("pages of the handoff", int(pdf.root["/Pages"]["/Count"]), 20)


def archives_of(sizes, count):
    """The options that name each. All hold one system's records, each with its own version and sketch."""
    build_anew(min(count, 10_000))
    archives.make(sizes)
    return {size: ["--archive", archives.folder(size), "--trust", "ci.crt"] for size in sizes}


def verify(count, repeats):
    """The newest record's page, which is quicker to check than a folder, so that the archive's share shows."""
    folders = archives_of((10, 1000), count)
    yesterday = datetime.now(UTC).date() - timedelta(days=1)
    for name, more in {"verify": [], "verify --as-of": ["--as-of", str(yesterday)]}.items():
        commands = {
            f"{name}, {size:,} records": [*TOOL, "verify", archives.page(size), *options, *more]
            for size, options in folders.items()
        }
        found = side_by_side(commands, repeats)
        assert all(timing.printed.startswith(b"CLEARED") for timing in found.values()), found
        at_most(*ratio(found, f"{name}, 1,000 records", f"{name}, 10 records"), 2)


def archive(count, repeats):
    sizes = (10, 100, 1000)
    folders = archives_of(sizes, count)

    add = [*TOOL, "archive", "add", "record", "--key", "ci.pem"]
    commands = {f"archive add, to {size:,}": [*add, *folders[size]] for size in (10, 1000)}

    def undo():
        for size in sizes:
            shutil.rmtree(archives.folder(size) / folder_of(size + 2), ignore_errors=True)

    at_most(*ratio(side_by_side(commands, repeats, undo), "archive add, to 1,000", "archive add, to 10"), 2)
    undo()

    register = [*TOOL, "archive", "report", "--out", "register.html"]
    commands = {f"archive report, {size:,}": [*register, *folders[size]] for size in (100, 1000)}
    found = side_by_side(commands, repeats, lambda: (WORK / "register.html").unlink(missing_ok=True))
    at_most(*ratio(found, "archive report, 1,000", "archive report, 100"), 10)


def html(count, repeats):
    data.remove("demo")
    once([*TOOL, "demo", "--out", "demo"])
    at_most("kB of the example's HTML", (WORK / "demo/record/record.html").stat().st_size / 1000, 300)
    kilobytes = {}
    for size in (count // 100, count):
        build_anew(size)
        kilobytes[size] = (WORK / "record/record.html").stat().st_size / 1000
        print(f"HTML for {size:,} rows: {kilobytes[size]:.0f} kB")
    at_most("HTML / HTML for a hundredth of the rows", kilobytes[count] / kilobytes[count // 100], 1.2)


SECTIONS = {
    "start-up": start_up,
    "pandas": pandas,
    "polars": polars,
    "report": report,
    "inputs": inputs,
    "json-lines": formats.json_lines,
    "shards": formats.shards,
    "init": formats.init,
    "reports": formats.reports,
    "libraries": libraries,
    "groups": groups,
    "auc": auc,
    "classes": classes,
    "growth": growth,
    "features": features,
    "agents": agents,
    "scores": scores,
    "grades": grades,
    "ranking": ranking.ranking,
    "where": where,
    "answers": answers,
    "shapes": shapes,
    "handoff": handoff,
    "verify": verify,
    "archive": archive,
    "html": html,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)} (default: all)")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each command (default: 3)")
    parser.add_argument("--rows", type=int, default=1_000_000, help="the targets are set for the default, a million")
    asked = parser.parse_args()
    for name in asked.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section {name}; choose from {', '.join(SECTIONS)}")

    WORK.mkdir(exist_ok=True)
    os.environ["DO_NOT_TRACK"] = "1"
    # pip compiles what it installs, as it has the peers, but not a checkout.
    compileall.compile_dir(Path(releaserecord.__file__).parent, quiet=1)
    if not (WORK / "ci.pem").exists():
        once([*TOOL, "keygen", "ci", "--name", "Benchmark", "--no-passphrase"])
    for name in asked.sections or SECTIONS:
        print(f"\n== {name}", flush=True)
        SECTIONS[name](asked.rows, asked.repeats)


if __name__ == "__main__":
    main()
