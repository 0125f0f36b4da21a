"""lm-evaluation-harness sample files, from version 0.4.3."""

import math
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from releaserecord.bundle.rows import Rows
from releaserecord.evidence.documents import Document, Stream
from releaserecord.evidence.files import open_text, refusal
from releaserecord.evidence.harnesses import check_choice, dig, whole_number

_NAME = re.compile(r"samples_(?P<task>.+)_(?P<time>\d{4}-\d\d-\d\dT[\d.-]+)\.jsonl?(\.gz)?")
_NOT_METRICS = {"doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"}


def read(path: Path, rows: Rows, notes: dict[str, str]) -> Iterator[Document]:
    filters: dict[str, None] = {}
    metrics: dict[str, None] = {}
    unfiltered: set[str] = set()
    count = 0
    with open_text(path, rows.encoding) as file:
        for line, sample in Stream(file, path).documents():
            if not {"doc_id", "doc", "doc_hash"} <= sample.keys():
                message = f"{path.name} is not a samples file of lm-evaluation-harness 0.4.3 or later"
                raise refusal("unsupported-log", path, message, line=line)
            if "filter" in sample:
                filters[str(sample["filter"])] = None
                if sample["filter"] != (rows.filter or next(iter(filters))):
                    continue
            elif (doc_id := str(sample["doc_id"])) in unfiltered:
                message = (
                    f"doc_id {doc_id} is repeated, and files from before 0.4.7 do not say which filter a row is for"
                )
                raise refusal("unsupported-log", path, message, line=line)
            else:
                unfiltered.add(doc_id)
            names = sample["metrics"] if isinstance(sample.get("metrics"), list) else sample
            metrics.update({str(n): None for n in names if str(n) not in _NOT_METRICS and not str(n).endswith("_hash")})
            metric = rows.metric or next(iter(metrics), "")
            count += 1
            score = _confidence(sample, metric)
            yield (
                line,
                sample | {"id": sample["doc_id"], "outcome": sample.get(metric)} | ({"score": score} if score else {}),
            )
    if filters:
        check_choice(path, "filter", rows.filter, filters)
    if count:
        check_choice(path, "metric", rows.metric, metrics)
    _check_results(path, count, notes)


def _confidence(sample: dict[str, Any], metric: str) -> str | None:
    """For multiple choice: the softmax of the option that the metric takes as chosen."""
    responses = sample.get("filtered_resps")
    if not isinstance(responses, list) or len(responses) < 2 or not all(isinstance(r, list) and r for r in responses):
        return None
    try:
        likelihoods = [float(response[0]) for response in responses]
    except (TypeError, ValueError):
        return None
    options = [str(dig(sample, "arguments", f"gen_args_{i}", "arg_1")).removeprefix(" ") for i in range(len(responses))]
    sizes = [max(1, len(option)) if metric == "acc_norm" else 1 for option in options]
    chosen, best = max(range(len(sizes)), key=lambda i: likelihoods[i] / sizes[i]), max(likelihoods)
    return repr(math.exp(likelihoods[chosen] - best) / sum(math.exp(value - best) for value in likelihoods))


def _check_results(path: Path, count: int, notes: dict[str, str]) -> None:
    """The results file with the same timestamp says how many samples the run had."""
    if not (name := _NAME.fullmatch(path.name)):
        return
    for beside in sorted(path.parent.glob(f"*{name['time']}.json")):
        if not beside.name.startswith("samples_"):
            with open_text(beside, None) as file:
                results = Stream(file, beside).document()[1]
            expected = whole_number(dig(results, "n-samples", name["task"], "effective"))
            if expected not in (None, count):
                message = f"{path.name} holds {count:,} samples, but {beside.name} says that the run had {expected:,}"
                raise refusal("incomplete-log", path, message)
            notes["model"] = str(results.get("model_name") or "")
            if (seconds := whole_number(str(results.get("date")).partition(".")[0])) and seconds < 1e10:
                notes["date"] = datetime.fromtimestamp(seconds, UTC).isoformat()
    notes.setdefault("date", name["time"][:10])
