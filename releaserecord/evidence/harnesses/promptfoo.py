"""promptfoo output, format 3: `.json` or `.jsonl`."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from releaserecord.bundle.rows import Rows
from releaserecord.evidence.documents import Document, Stream
from releaserecord.evidence.files import open_text, refusal
from releaserecord.evidence.harnesses import SeveralRuns, check_choice, dig, whole_number

_ERROR = "2"
_KEPT = ("vars", "metadata", "response", "namedScores", "testCase")


def read(path: Path, rows: Rows, notes: dict[str, str]) -> Iterator[Document]:
    providers: set[str] = set()
    prompts: set[str] = set()
    runs: set[tuple[str, str, str]] = set()
    repeats: Counter[str] = Counter()
    for line, result in _results(path, rows, notes):
        provider = [str(name) for name in (dig(result, "provider", "label"), dig(result, "provider", "id")) if name]
        if not provider or "success" not in result:
            raise refusal("unsupported-log", path, f"{path.name} is not promptfoo output of format 3", line=line)
        providers.add(provider[0])
        if rows.provider not in (None, *provider):
            continue
        prompt = [
            str(name) for name in (dig(result, "prompt", "label"), result.get("promptId"), result.get("promptIdx"))
        ]
        prompts.add(prompt[0])
        if rows.prompt not in (None, *prompt):
            continue
        runs.add((provider[0], prompt[0], prompt[2]))
        # `--repeat` gives each repeat a new testIdx, so a test is known by what it asks.
        test = json.dumps([dig(result, "testCase", "description"), result.get("vars")], sort_keys=True)
        repeats[group := hashlib.sha256(test.encode()).hexdigest()[:20]] += 1
        yield (
            line,
            {
                **{key: result[key] for key in _KEPT if key in result},
                "id": f"{group}#{repeats[group]}",
                "group": group,
                "outcome": _outcome(result),
                "prediction": _output(dig(result, "response", "output")),
            },
        )
    if not runs:
        check_choice(
            path, "prompt" if prompts else "provider", rows.prompt if prompts else rows.provider, prompts or providers
        )
    for index, key in enumerate(("provider", "prompt", "prompt")):  # runs with the same labels differ by number
        if len(choices := {run[index] for run in runs}) > 1:
            raise SeveralRuns(path, key, choices)
    notes["model"] = min(runs)[0] if runs else ""


def _output(output: object) -> str:
    """The assertions judged an empty output too, so it must not read as an escalation."""
    text = output if isinstance(output, str) else "" if output is None else json.dumps(output)
    return text.strip() or "(empty)"


def _outcome(result: dict[str, Any]) -> object:
    if result.get("failureReason") == _ERROR:
        return "errored"
    asserted = dig(result, "testCase", "assert") or dig(result, "gradingResult", "componentResults")
    return result["success"] if asserted or not result["success"] else None  # no assertions is logged as a pass


def _results(path: Path, rows: Rows, notes: dict[str, str]) -> Iterator[Document]:
    with open_text(path, rows.encoding) as file:
        stream, count = Stream(file, path), 0
        if ".jsonl" in map(str.lower, path.suffixes):
            yield from stream.documents()
            return
        rest: dict[str, Any] = {}
        for count, document in enumerate(stream.under(("results", "results"), rest), 1):  # noqa: B007
            yield document
        if rest.get("version") != "3":
            raise refusal("unsupported-log", path, f"{path.name} is not promptfoo output of format 3")
        stream.finish()
    expected = sum(whole_number(dig(rest, "stats", key)) or 0 for key in ("successes", "failures", "errors"))
    if count < expected:
        raise refusal("incomplete-log", path, f"{path.name} holds {count:,} results, but the run had {expected:,}")
    notes["date"] = str(rest.get("timestamp") or "")
