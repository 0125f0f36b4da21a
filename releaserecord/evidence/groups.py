"""The group sizes that each rate's bounds need."""

from typing import Any

import numpy as np

from releaserecord.bundle.metrics import CLASS_TABLE, METRICS, RATES, Metric
from releaserecord.evidence.requests import Requests


def has_groups(requests: Requests, rows: str) -> bool:
    """Groups of one request each change nothing."""
    if not requests.has("group"):
        return False
    return bool(requests.engine.all(f"SELECT count(DISTINCT tidy(r_group)) < sum(n) FROM {rows} WHERE n > 0")[0][0])


def group_sizes(requests: Requests, rows: str, value: str, whole: bool) -> dict[str, dict[str, Any]]:
    """A `groups` block for each value of the SQL expression `value`. Slices get only the classes that are judged."""
    engine, evaluation = requests.engine, requests.evaluation
    columns = f"{value} AS value, tidy(r_group) AS name, kind, sum(n) AS n"
    table = engine.table(f"SELECT {columns} FROM {rows} WHERE n > 0 GROUP BY ALL")
    values = [name for (name,) in engine.all(f"SELECT DISTINCT value FROM {table} ORDER BY 1")]
    slices, groups, kinds, weights = engine.arrays(
        "SELECT dense_rank() OVER (ORDER BY value)::INTEGER - 1, dense_rank() OVER (ORDER BY value, "
        "name)::INTEGER - 1, "
        f"kind, n::DOUBLE FROM {table}"
    )
    engine.all(f"DROP TABLE {table}")
    if not values:
        return {}
    slice_of = np.zeros(groups.max() + 1, dtype=np.int32)
    slice_of[groups] = slices
    blocks: list[dict[str, Any]] = [{"count": int(n), "squares": {}, "classes": {}} for n in np.bincount(slice_of)]

    def add(name: str | None, metrics: list[Metric]) -> None:
        parts = np.array([outcome.part(name or evaluation.positive_class) for outcome in requests.outcomes])
        squares = {}
        for denominator in {frozenset(bottom) for metric in metrics for _, bottom in metric.ends}:
            sizes = np.bincount(groups, weights * np.isin(parts, list(denominator))[kinds])
            squares[denominator] = np.bincount(slice_of, sizes * sizes)
        for index, block in enumerate(blocks):
            found = {m.name: [int(squares[frozenset(bottom)][index]) for _, bottom in m.ends] for m in metrics}
            if name is None:
                block["squares"] = found
            else:
                block["classes"][name] = found

    usable = [metric for metric in RATES.values() if evaluation.kind in metric.kinds]
    add(None, [metric for metric in usable if not metric.per_class])
    judged = {evaluation.positive_class, *(name for gate in evaluation.gates for name in gate.classes)}
    for name in evaluation.classes:
        if name in judged:
            add(name, [metric for metric in usable if metric.per_class])
        elif whole:
            add(name, [METRICS[metric] for metric in CLASS_TABLE])
    return dict(zip(values, blocks, strict=True))
