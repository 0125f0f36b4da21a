"""Writes made-up files in each harness's format, and workbooks."""

import json
import warnings

import openpyxl

from releaserecord.counting.readers.harnesses.inspect_ai import zipfile


def inspect_log(folder, name, values, **header):
    samples = [
        {"id": f"s{n // 2}", "epoch": n % 2 + 1, "metadata": {"lang": "en"}}
        | ({"error": {"message": "boom"}, "scores": {}} if value is None else {"scores": {"judge": {"value": value}}})
        for n, value in enumerate(values)
    ]
    header = {"version": 2, "status": "success", "eval": {"model": "/models/made-up", "task_id": "t"}, **header}
    header.setdefault("results", {"total_samples": len(values)})
    if name.endswith(".json"):
        (folder / name).write_text(json.dumps(header | {"samples": samples}, indent=1))
        return
    with (
        zipfile.ZipFile(folder / name, "w", zipfile.ZIP_ZSTANDARD) as archive,
        warnings.catch_warnings(action="ignore"),
    ):
        archive.writestr("header.json", json.dumps(header))
        for sample in samples:
            member = f"samples/{sample['id']}_epoch_{sample['epoch']}"
            if name == "chunked.eval":
                archive.writestr(f"{member}/metadata.json", json.dumps(sample.pop("metadata")))
                member += "/sample"
            archive.writestr(f"{member}.json", json.dumps(sample | {"scores": {"judge": {"value": "I"}}}))
            archive.writestr(f"{member}.json", json.dumps(sample))  # a retry: the last one counts


STAMP = "2026-01-02T03-04-05.678"


SAMPLES = f"samples_sums_{STAMP}.jsonl"


def lm_eval_log(folder, effective=3, filters=("strict", "loose")):
    rows = [
        {"doc_id": n, "doc": {}, "doc_hash": "", "filtered_resps": [["-0.1", "True"], [str(-n), "False"]]}
        | ({"filter": name} if name else {})
        | {"acc": float(name == "loose" or n == 2)}
        for name in filters
        for n in range(3)
    ]
    (folder / SAMPLES).write_text("\n".join(map(json.dumps, rows)))
    (folder / f"results_{STAMP}.json").write_text(json.dumps({"n-samples": {"sums": {"effective": effective}}}))


def promptfoo_log(folder, name, prompts=("Route it",)):
    cases = [
        ("ok", True, 0, 1),
        ("ok", True, 0, 1),
        ("bad", False, 1, 1),
        ("IDK", False, 1, 1),
        (None, False, 2, 1),
        ("ok", True, 0, 0),
    ]
    results = [
        {
            "provider": {"id": f"{label}-id", "label": label},
            "prompt": {"label": prompt},
            "promptIdx": index,
            "testIdx": n,
            "vars": {"n": max(n, 1)},
            "testCase": {"assert": [{"type": "equals"}] * assertions},
            "response": {"output": output},
            "success": success,
            "score": 1,
            "failureReason": reason,
        }
        for label in ("broad", "shy")
        for index, prompt in enumerate(prompts)
        for n, (output, success, reason, assertions) in enumerate(cases)
    ]
    whole = json.dumps({"evalId": "made-up", "results": {"version": 3, "results": results}})
    (folder / name).write_text("\n".join(map(json.dumps, results)) if name.endswith("l") else whole)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.active["A1"] = "Notes on a made-up export"
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for line, row in enumerate(rows, 3):
            for column, cell in enumerate(row, 2):
                sheet.cell(line, column, cell)
    book.save(path)
