"""Times releaserecord and its peers as whole processes, checks that they agree, and prints each target's ratio."""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from data import DIMENSIONS, THRESHOLD, WORK, bundle, log, rows

from releaserecord.archive import chain
from releaserecord.record.archive_entry import RecordNote
from releaserecord.workflows.sealing import signer_for
from releaserecord.workflows.trust import load_trust
from releaserecord.workflows.writing import write_folder

HERE, MILLION = Path(__file__).parent.resolve(), 1_000_000
TOOL, PEERS = [sys.executable, "-m", "releaserecord"], WORK / "peers/bin/python"
WITHOUT_SEARCHES = """
from releaserecord.assess import curve, findings
from releaserecord.cli.main import main
from releaserecord.counting.rows import results
from releaserecord.record.figures import Areas
findings.weak_slices = findings.coverage_gaps = findings.label_gaps = lambda system: findings.Search([], 0)
results.count_pairs = lambda sliced: []
curve.areas = lambda system: Areas(aurc=None, augrc=None)
main()
"""


@dataclass
class Timing:
    seconds: float
    gigabytes: float
    printed: bytes


def once(words):
    started = time.perf_counter()
    with subprocess.Popen(words, cwd=WORK, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        printed = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) in (0, 4), words
    return Timing(time.perf_counter() - started, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6), printed)


def side_by_side(commands, repeats, before=lambda: None):
    """The commands take turns, so that a slow minute on the machine falls on them all. Gives each one's median."""
    runs = {name: [] for name in commands}
    for _ in range(repeats):
        for name, words in commands.items():
            before()
            runs[name].append(once(words))
    found = {}
    for name, timings in runs.items():
        found[name] = Timing(
            statistics.median(t.seconds for t in timings), max(t.gigabytes for t in timings), timings[0].printed
        )
        print(f"{name:<34}{found[name].seconds:7.2f} s{found[name].gigabytes:7.2f} GB", flush=True)
    return found


def check(path):
    return [*TOOL, "check", path, "--format", "json"]


def build(path):
    return [*TOOL, "build", path, "--key", "ci.pem", "--out", "record"]


def peer(name):
    return [PEERS, HERE / "peers.py", name, rows(MILLION), str(THRESHOLD), *DIMENSIONS]


def clear():
    shutil.rmtree(WORK / "record", ignore_errors=True)


def archive_times():
    """Adds a record to archives that hold 9 and 999 others."""
    options, commands = ["--trust", "ci.crt", "--key", "ci.pem"], {}
    signer, sizes = signer_for(WORK / "ci.pem", None, None, None), {"10th": 9, "1,000th": 999}
    for name, size in sizes.items():
        shutil.rmtree(folder := WORK / f"archive-{size}", ignore_errors=True)
        commands[f"archive add, {name}"] = [*TOOL, "archive", "add", "record", "--archive", folder, *options]
        once(commands[f"archive add, {name}"])
        (first,) = chain.read_entries(folder, load_trust(WORK / "ci.crt"), signer.now)
        shutil.rmtree(folder / first.folder)
        entries = []
        for number in range(size):
            note = RecordNote(**{key: getattr(first.claim, key) for key in RecordNote.model_fields})
            note = note.but(record=f"{number:064}")
            entries.append(entry := chain.next_entry(entries, {"record/record.json": b"{}"}, note, signer))
            write_folder(folder / entry.folder, {"record/record.json": b"{}", chain.ENTRY: entry.envelope})

    def undo():
        for size in sizes.values():
            shutil.rmtree(WORK / f"archive-{size}" / chain.folder_of(size + 1), ignore_errors=True)

    return side_by_side(commands, 5, undo)


def html_sizes():
    shutil.rmtree(WORK / "demo", ignore_errors=True)
    once([*TOOL, "demo", "--out", "demo"])
    sizes = {"example": (WORK / "demo/record/record.html").stat().st_size / 1000}
    for count in (10_000, MILLION):
        clear()
        once(build(bundle("sized", rows(count))))
        sizes[count] = (WORK / "record/record.html").stat().st_size / 1000
    print("HTML, kB:", sizes, "Evidently:", (WORK / "evidently.html").stat().st_size / 1000)
    return sizes


def main():
    WORK.mkdir(exist_ok=True)
    if not (WORK / "peers/ready").exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / "peers"], check=True)
        subprocess.run([PEERS, "-m", "pip", "install", "-q", "-r", HERE / "peers.txt"], check=True)
        (WORK / "peers/ready").touch()
    os.environ["DO_NOT_TRACK"] = "1"
    if not (WORK / "ci.pem").exists():
        once([*TOOL, "keygen", "ci", "--name", "Benchmark", "--no-passphrase"])
    plain = bundle("plain", rows(MILLION))
    counted = json.loads(once(check(plain)).printed)["bundle"]["evaluations"]["e"]
    quick = {
        "check": check(plain),
        "pandas": peer("pandas"),
        "check, searches off": [sys.executable, "-c", WITHOUT_SEARCHES, *check(plain)[3:]],
        "check, with replay": check(bundle("replay", rows(MILLION), replay=True)),
        "check, log and typed counts": check(bundle("log", None, log_path=log(MILLION), **counted, rows=None)),
        "check, with development rows": check(
            bundle("dev", rows(MILLION), development={"rows": rows(MILLION // 10, prefix="d")})
        ),
        "check, with baseline rows": check(
            bundle("base", rows(MILLION), baseline={"name": "old", "rows": rows(MILLION, True)})
        ),
        "check, distinct": check(bundle("distinct", rows(MILLION, True))),
    }
    found = side_by_side(quick, 7)
    found |= side_by_side(
        {f"check, 10M{', distinct' * d}": check(bundle(f"ten-{d}", rows(10 * MILLION, d))) for d in (False, True)}, 3
    )
    found |= side_by_side(
        {"build": build(plain)} | {name: peer(name) for name in ("Evidently", "Evidently, integers")}, 3, clear
    )
    found |= side_by_side({name: peer(name) for name in ("scikit-learn", "Fairlearn")}, 1)
    sizes = html_sizes()
    found |= archive_times()

    ours = json.loads(found["check"].printed)["evaluations"]["e"]
    blocks = {"all": ours} | {value: block for values in ours["slices"].values() for value, block in values.items()}
    for name in ("pandas", "scikit-learn", "Fairlearn", "Evidently", "Evidently, integers"):
        theirs = json.loads(found[name].printed)
        assert theirs and all(
            math.isclose(blocks[key]["metrics"]["accuracy"]["value"], theirs[key]) for key in theirs
        ), name
    print("Every peer gives the same accuracies.\n")

    def ratio(first, second):
        return f"{first} / {second}", found[first].seconds / found[second].seconds

    for name, value, least, most in (
        (*ratio("check", "pandas"), 0, 1.5),
        (*ratio("scikit-learn", "check"), 10, math.inf),
        (*ratio("Evidently", "build"), 6, math.inf),
        (*ratio("build", "Evidently, integers"), 0, 1),
        (*ratio("check, 10M", "check"), 0, 10),
        (*ratio("check, 10M, distinct", "check, distinct"), 0, 10),
        ("GB for 10M", max(found[key].gigabytes for key in found if "10M" in key), 0, 1.5),
        ("kB of the example's HTML", sizes["example"], 0, 300),
        ("HTML for 1M rows / for 10,000", sizes[MILLION] / sizes[10_000], 0, 1.2),
        (*ratio("check", "check, searches off"), 0, 1.2),
        (*ratio("check, with development rows", "check"), 0, 1.2),
        (*ratio("check, with baseline rows", "check"), 0, 1.2),
        (*ratio("check, with replay", "check"), 0, 1.5),
        (*ratio("check, log and typed counts", "check"), 0, 2),
        (*ratio("archive add, 1,000th", "archive add, 10th"), 0, 2),
    ):
        target = f"at least {least}" if least else f"at most {most}"
        print(f"{name:<50}{value:8.2f}   {target:<14}{'met' if least <= value <= most else 'NOT MET'}")


if __name__ == "__main__":
    main()
