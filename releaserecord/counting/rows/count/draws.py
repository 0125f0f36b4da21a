"""Which requests were drawn for people, and how those are spread over scores, grades and the other dimensions."""

from collections import defaultdict
from itertools import product

import numpy as np

from releaserecord.counting.rows.count.digests import score_column
from releaserecord.counting.rows.interpret.requests import Choice, Requests
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced
from releaserecord.record.counted.counts import Pool, Spread
from releaserecord.record.counted.outcome import Outcome, is_eligible_answer
from releaserecord.record.counted.reading import ScoreBand
from releaserecord.record.counted.slices import find_dimension
from releaserecord.stats.curve import Scores, bands

_BANDS = 10
_FEW_GRADES = 11
"""On a scale with no more grades, such as 0 to 10, a rare grade is tested by itself."""
_MOST_PARTS = 100
"""Only the largest parts of a pool are kept, so that a record stays small. The others are too small to test."""

_Parts = list[tuple[str, Pool, int, int]]
"""For each part: its slice, its pool, its answers, and how many of those were drawn."""


def has_audit_of_answers(requests: Requests) -> bool:
    """Whether `audit` holds people's verdicts. Otherwise it holds their labels, and is a labelled sample."""
    return requests.has("audit") and not requests.kind.audit_is_a_sample


def drawn_in(requests: Requests) -> Choice:
    """Picks the outcomes that were drawn, for labelling or for an audit."""

    def is_drawn(outcome: Outcome) -> bool:
        if requests.has("audit") and not requests.kind.has_classes:
            return is_audited(outcome, requests.has("sampled"))
        return outcome.sampled if requests.has("sampled") else outcome.audit_label is not None

    return is_drawn


def is_audited(outcome: Outcome, has_sampled: bool) -> bool:
    """Whether it is an answer that was drawn for people to check, or to grade."""
    if outcome.state != "answered":
        return False
    if has_sampled:
        return outcome.sampled
    return outcome.audit is not None


def spreads_by(sliced: Sliced, value: str) -> dict[str, Spread]:
    """For each value of an SQL expression, if a gate tests the draw there and nothing else shows how it is spread."""
    requests = sliced.requests
    if value == WHOLE:
        parts = _by_score(requests, sliced.rows, WHOLE) + _by_grade(sliced, WHOLE) if requests.has("audit") else []
    elif (requests.has("audit") or requests.has("sampled")) and value in _gated(sliced):
        parts = _by_score(requests, sliced.rows, value) + _by_grade(sliced, value) + _by_other_dimensions(sliced, value)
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
    score = score_column(requests)
    return [] if score is None else _bands(requests, rows, value, score)


def _by_grade(sliced: Sliced, value: str) -> _Parts:
    """Each band of a judge's grades, and all the answers up to it, which show a draw that leans to one end."""
    requests = sliced.requests
    if requests.terms.quality is None or not requests.has("audit"):
        return []
    grade = f"{requests.instructions.measure_aliases[requests.terms.quality]}_number"
    parts: _Parts = []
    up_to: dict[str, ScoreBand] = {}
    for name, pool, answers, drawn in _bands(requests, sliced.rows, value, grade, _FEW_GRADES):
        parts.append((name, pool, answers, drawn))
        below = up_to.get(name, ScoreBand(0, 0))
        up_to[name] = ScoreBand(below.answers + answers, below.drawn + drawn)
        if below.answers:
            parts.append((name, pool, *up_to[name]))
    return parts


def _bands(requests: Requests, rows: str, value: str, score: str, few: int = 0) -> _Parts:
    """Those of each slice and pool in turn, lowest scores first."""
    engine, outcomes = requests.engine, requests.outcomes
    if value == WHOLE:
        names, position, rows = [""], "0::SMALLINT", requests.rows
    else:
        names, position = [name for (name,) in engine.all(f"SELECT DISTINCT {value} FROM {rows}")], "position"
        numbers = engine.constants({position: "SMALLINT", "slice_name": "VARCHAR"}, enumerate(names))
        rows = f"{rows} JOIN {numbers} ON slice_name = {value}"
    is_banded = f"{requests.having(is_eligible_answer)} AND isfinite({score}) AND n > 0"
    with engine.joining_as_written():
        sql = f"SELECT {position}, {score}, outcome_index, n::BIGINT FROM {rows} WHERE {is_banded}"
        positions, scores, indices, weights = engine.arrays(sql)
    pools, is_drawn = [_pool_of(requests, outcome) for outcome in outcomes], list(map(drawn_in(requests), outcomes))
    by_slice = np.split(np.argsort(positions, kind="stable"), np.cumsum(np.bincount(positions))[:-1])
    parts: _Parts = []
    for (name, here), pool in product(zip(names, by_slice, strict=False), dict.fromkeys(pools)):
        chosen = here[np.array([one == pool for one in pools])[indices[here]]]
        found = Scores(scores[chosen], indices[chosen], weights[chosen] if requests.has("count") else None)
        parts += [(name, pool, *band) for band in bands(found, is_drawn, _BANDS, few)]
    return parts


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
