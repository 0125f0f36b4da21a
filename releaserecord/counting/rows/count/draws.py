"""Which requests were drawn for people, and how those are spread over the scores and over the other dimensions."""

from collections import defaultdict

from releaserecord.counting.rows.count.digests import score_column
from releaserecord.counting.rows.interpret.requests import Choice, Requests
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced
from releaserecord.record.counted.counts import Pool, Spread
from releaserecord.record.counted.outcome import Outcome, is_eligible_answer
from releaserecord.record.counted.reading import ScoreBand
from releaserecord.record.counted.slices import find_dimension

_BANDS = 10
_MOST_PARTS = 100
"""Only the largest parts of a pool are kept, so that a record stays small. The others are too small to test."""

_Parts = list[tuple[str, Pool, int, int]]
"""For each part: its slice, its pool, its answers, and how many of those were drawn."""


def has_audit_of_answers(requests: Requests) -> bool:
    """Whether `audit` holds people's verdicts. A classifier's holds their labels, and is a labelled sample."""
    return requests.has("audit") and not requests.kind.has_classes


def drawn_in(requests: Requests) -> Choice:
    """Picks the outcomes that were drawn, for labelling or for an audit."""

    def is_drawn(outcome: Outcome) -> bool:
        if has_audit_of_answers(requests):
            return is_audited(outcome, requests.has("sampled"))
        return outcome.sampled if requests.has("sampled") else outcome.audit_label is not None

    return is_drawn


def is_audited(outcome: Outcome, has_sampled: bool) -> bool:
    """Whether it is an answer that was drawn for an audit of answers."""
    if outcome.state != "answered":
        return False
    if has_sampled:
        return outcome.sampled
    return outcome.audit is not None


def spreads_by(sliced: Sliced, value: str) -> dict[str, Spread]:
    """For each value of an SQL expression, if a gate tests the draw there and nothing else shows how it is spread."""
    requests = sliced.requests
    if value == WHOLE:
        parts = _by_score(requests, sliced.rows, WHOLE) if requests.has("audit") else []
    elif (requests.has("audit") or requests.has("sampled")) and value in _gated(sliced):
        parts = _by_score(requests, sliced.rows, value) + _by_other_dimensions(sliced, value)
    else:
        parts = []
    spreads: dict[str, Spread] = defaultdict(dict)
    for name, pool, answers, drawn in sorted(parts, key=lambda part: part[2:], reverse=True):
        kept = spreads[name].setdefault(pool, [])
        if len(kept) < _MOST_PARTS:
            kept.append(ScoreBand(answers, drawn))
    return spreads


def score_bands(requests: Requests) -> list[ScoreBand]:
    """Those of a labelled sample's whole test, lowest scores first."""
    if not requests.has_label_sample:
        return []
    return [ScoreBand(answers, drawn) for _, _, answers, drawn in _by_score(requests, requests.rows, WHOLE)]


def _gated(sliced: Sliced) -> set[str]:
    """SQL for the value of each dimension that a gate names."""
    gates = sliced.requests.instructions.gates
    named = {find_dimension(gate.columns, sliced.dimensions) for gate in gates if gate.columns}
    return {value for name, value in sliced.dimensions.items() if name in named}


def _by_score(requests: Requests, rows: str, value: str) -> _Parts:
    """Bands of about equal size. Equal scores share one, so that the order of the rows does not matter."""
    score = score_column(requests)
    if score is None:
        return []
    levels = f"""SELECT {value} AS slice, pool, {score} AS score, sum(n) AS answers, sum(n * is_drawn) AS drawn
        FROM {rows} JOIN {_pools(requests)} USING (outcome_index) WHERE isfinite({score}) AND n > 0 GROUP BY 1, 2, 3"""
    pool = "PARTITION BY slice, pool"
    twice_the_middle = f"2 * sum(answers) OVER ({pool} ORDER BY score ROWS UNBOUNDED PRECEDING) - answers"
    banded = f"SELECT *, {_BANDS} * ({twice_the_middle}) // (2 * sum(answers) OVER ({pool})) AS band FROM ({levels})"
    return requests.engine.all(
        f"SELECT slice, pool, sum(answers), sum(drawn) FROM ({banded}) GROUP BY slice, pool, band ORDER BY band"
    )


def _by_other_dimensions(sliced: Sliced, value: str) -> _Parts:
    """With no other, the one part is the pool itself, which shows that there is nothing to be uneven across."""
    others = [other for other in sliced.dimensions.values() if other != value] or [value]
    pools = _pools(sliced.requests)
    parts: _Parts = []
    for other in others:
        parts += sliced.requests.engine.all(
            f"""SELECT {value}, pool, sum(n), sum(n * is_drawn) FROM {sliced.sums} JOIN {pools} USING (outcome_index)
            WHERE n > 0 GROUP BY {value}, pool, {other}"""
        )
    return parts


def _pools(requests: Requests) -> str:
    """A relation that gives each outcome that is an eligible answer its `pool`, and 1 in `is_drawn` if it was."""
    is_drawn = drawn_in(requests)
    answers = []
    for index, outcome in enumerate(requests.outcomes):
        if is_eligible_answer(outcome):
            answers.append((index, _pool_of(requests, outcome), int(is_drawn(outcome))))
    return requests.engine.constants({"outcome_index": "INTEGER", "pool": "VARCHAR", "is_drawn": "INTEGER"}, answers)


def _pool_of(requests: Requests, outcome: Outcome) -> Pool:
    if not has_audit_of_answers(requests):
        return "answers"
    return "passed" if outcome.right else "flagged"
