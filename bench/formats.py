"""The benchmark's sections on JSON, workbooks and harnesses' logs, with their made-up files."""

import json
import random
import sys
import zipfile

import data
import duckdb
import openpyxl
from data import DIMENSIONS, WORK
from timing import at_most, ratio, side_by_side

TOOL = [sys.executable, "-m", "releaserecord"]
WORDS = [
    "the",
    "a",
    "of",
    "made",
    "up",
    "order",
    "refund",
    "ticket",
    "answer",
    "please",
    "when",
    "how",
    "account",
    "parcel",
    "late",
    "thanks",
]


def json_lines(count, repeats):
    commands = {
        "check, CSV": _check(data.bundle("plain", data.rows(count))),
        "check, JSON Lines": _check(data.bundle("lines", _made(f"t-{count}.jsonl", _write_lines, count))),
    }
    found = side_by_side(commands, repeats)
    from_csv, from_lines = (json.loads(timing.printed)["evaluations"] for timing in found.values())
    assert from_csv == from_lines
    at_most(*ratio(found, "check, JSON Lines", "check, CSV"), 2)


def shards(count, repeats):
    commands = {"check, 1 file": _check(data.bundle("plain", data.rows(count)))}
    for files in (100, 1000):
        folder = _shards(count, files)
        commands[f"check, {files} files"] = _check(data.bundle(folder, folder))
    found = side_by_side(commands, repeats)
    one, hundred, thousand = (timing.processor_seconds for timing in found.values())
    at_most("the cost of a file among 1,000 / among 100", (thousand - one) / 999 / ((hundred - one) / 99), 1.5)


def _shards(count, files):
    """The usual rows, cut into so many files."""
    folder = WORK / f"shards-{count}-{files}"
    if not folder.exists():
        folder.mkdir()
        header, *lines = (WORK / data.rows(count)).read_text().splitlines(keepends=True)
        for number in range(files):
            part = lines[number * count // files : (number + 1) * count // files]
            (folder / f"part-{number}.csv").write_text(header + "".join(part))
    return folder.name


def init(count, repeats):
    files = {
        "Inspect log": (_made(f"log-{count}.eval", _write_inspect_log, count // 50), {"scorer": "match"}),
        "xlsx": (_made(f"t-{count}.xlsx", _write_workbook, count // 20), {}),
        "nested JSON": (
            _made(f"report-{count}.json", _write_report, count // 20),
            {"records": "run.cases", "columns": {"id": "name", "outcome": "success"}},
        ),
    }
    for name, (path, keys) in files.items():
        commands = {
            f"check, {name}": _check(_answers_bundle(path, keys)),
            f"init, {name}": [*TOOL, "init", "started.yaml", "--from", path],
        }
        found = side_by_side(commands, repeats, lambda: (WORK / "started.yaml").unlink(missing_ok=True))
        at_most(*ratio(found, f"init, {name}", f"check, {name}"), 1.1)


def reports(count, repeats):
    """A thousand cases show the start-up, which is taken out of the growth."""
    writers = {
        "DeepEval": (".json", _write_deepeval),
        "JUnit": (".xml", _write_junit),
        "SWE-bench": (".json", _write_swe_bench),
    }
    for name, (suffix, write) in writers.items():
        sizes = (1000, count // 50, count // 10)
        paths = {size: _made(f"{name}-{size}{suffix}", write, size) for size in sizes}
        commands = {f"check, {name}, {size:,}": _check(data.answers_bundle(path, path)) for size, path in paths.items()}
        least, middle, most = (timing.processor_seconds for timing in side_by_side(commands, repeats).values())
        for_each = (most - least) / (sizes[2] - sizes[0]), (middle - least) / (sizes[1] - sizes[0])
        at_most(f"CPU for a case, {sizes[2]:,} / {sizes[1]:,}", for_each[0] / for_each[1], 1.5)


def _check(bundle):
    return [*TOOL, "check", bundle, "--format", "json"]


def _answers_bundle(path, keys):
    file = WORK / data.answers_bundle("format", path)
    bundle = json.loads(file.read_text())
    bundle["evaluations"]["e"]["rows"] |= keys
    file.write_text(json.dumps(bundle))
    return file.name


def _made(name, write, count):
    if not (WORK / name).exists():
        write(WORK / f"partial-{name}", count)
        (WORK / f"partial-{name}").rename(WORK / name)
    return name


def _write_lines(path, count):
    duckdb.sql(f"SET enable_progress_bar = false; COPY (FROM '{WORK / data.rows(count)}') TO '{path}'")


def _write_workbook(path, count):
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.append(["id", "label", "prediction", "score", *DIMENSIONS])
    for row in duckdb.sql(f"FROM '{WORK / data.rows(count)}'").fetchall():
        sheet.append(row)
    book.save(path)


def _sentence(rng, words):
    return " ".join(rng.choices(WORDS, k=words)).capitalize() + "."


def _write_inspect_log(path, count):
    """Two scorers, so that `init` has a choice to offer. As in a real log, most of a sample is its events."""
    rng = random.Random(0)
    about = {"task_id": "made-up", "model": "made-up", "dataset": {"samples": count}}
    header = {"version": 2, "status": "success", "eval": about, "results": {"total_samples": count}}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("header.json", json.dumps(header))
        for number in range(count):
            archive.writestr(f"samples/{number}_epoch_1.json", json.dumps(_sample(rng, number), indent=2))


def _sample(rng, number):
    question, answer = ({"role": role, "content": _sentence(rng, 25)} for role in ("user", "assistant"))
    usage = {"input_tokens": 60, "output_tokens": 30, "total_tokens": rng.randrange(80, 200)}
    output = {"model": "made-up", "choices": [{"message": answer}], "completion": answer["content"], "usage": usage}
    event = {"event": "model", "model": "made-up", "input": [question], "output": output, "config": {}}
    return {
        "id": number,
        "epoch": 1,
        "input": question["content"],
        "target": _sentence(rng, 2),
        "messages": [question, answer],
        "output": output,
        "scores": {name: {"value": "CI"[rng.random() < 0.1], "answer": "Yes"} for name in ("match", "includes")},
        "metadata": {"language": f"language{number % 12}"},
        "events": [event] * 6,
        "model_usage": {"made-up": usage},
        "total_time": rng.random(),
    }


def _write_junit(path, count):
    with path.open("w") as file:
        file.write(f'<testsuites><testsuite name="pytest" tests="{count}">\n')
        for number in range(count):
            mark = "" if number % 10 else '<failure message="assert False">A made-up traceback.</failure>'
            file.write(f'<testcase classname="evals" name="test_answer[{number}]" time="0.5">{mark}</testcase>\n')
        file.write("</testsuite></testsuites>\n")


def _write_swe_bench(path, count):
    ids = [f"made__up-{number}" for number in range(count)]
    lists = {"submitted_ids": ids, "resolved_ids": ids[count // 10 :], "unresolved_ids": ids[: count // 10]}
    path.write_text(json.dumps({"total_instances": count, "resolved_instances": count - count // 10} | lists, indent=4))


def _write_deepeval(path, count):
    cases = _graded_cases(count)
    passed = sum(case["success"] for case in cases)
    run = {"testCases": cases, "conversationalTestCases": [], "testPassed": passed, "testFailed": count - passed}
    path.write_text(json.dumps({"testRunData": run}))


def _write_report(path, count):
    path.write_text(json.dumps({"run": {"cases": _graded_cases(count), "scores": [{"metric": "Faithfulness"}]}}))


def _graded_cases(count):
    """With three graders each, as DeepEval saves them."""
    rng = random.Random(0)

    def grade(name):
        score = rng.random()
        return {"name": name, "threshold": 0.1, "success": score > 0.1, "score": score, "reason": _sentence(rng, 15)}

    return [
        {
            "name": f"case_{number}",
            "input": _sentence(rng, 15),
            "actualOutput": _sentence(rng, 25),
            "success": rng.random() > 0.1,
            "metricsData": [grade(name) for name in ("Faithfulness", "Relevancy", "Tone")],
            "runDuration": rng.random(),
        }
        for number in range(count)
    ]
