"""Compares a judge's grades with people's, answer by answer."""

from releaserecord.counting.rows.count.draws import drawn_in
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.counting.rows.load.file import PEOPLES_GRADE
from releaserecord.record.counted.counts import Apart, LabelAudit

_STEPS = 10**12
"""Differences are rounded to so many steps of the range. They then add up exactly, in any order of the rows."""


class GradeDifferences:
    """The judge's grade less people's, for each drawn answer that has both."""

    def __init__(self, sliced: Sliced) -> None:
        requests = sliced.requests
        quality, is_drawn = requests.instructions.quality, drawn_in(requests)
        assert quality is not None and quality.measure.range is not None, "a sound quality has a range"
        self._engine = requests.engine
        self._width = float(quality.measure.range.high - quality.measure.range.low)
        has_both = requests.having(lambda outcome: is_drawn(outcome) and bool(outcome.right and outcome.audit))
        difference = f"{requests.instructions.measure_aliases[quality.name]}_number - {PEOPLES_GRADE}_number"
        columns = ", ".join([*sliced.value_columns, "n", f"round(({difference}) / ? * {_STEPS})::HUGEINT AS steps"])
        self._table = self._engine.table(
            f"SELECT {columns} FROM {sliced.rows} WHERE isfinite({PEOPLES_GRADE}_number) AND {has_both}", self._width
        )

    def added_to(self, audits: dict[str, LabelAudit], value: str) -> dict[str, LabelAudit]:
        """The audit for each value of an SQL expression, with how often the two agree and how far apart they are."""
        sql = f"""SELECT {value}, sum(n * (steps = 0)::INTEGER), sum(n), sum(n * steps), sum(n * abs(steps))
            FROM {self._table} GROUP BY 1"""
        sums = {name: found for name, *found in self._engine.all(sql)}
        compared = {}
        for name, audit in audits.items():
            agreed, answers, total, distance = sums.get(name, (0, 0, 0, 0))
            apart = Apart(answers, total * self._width / _STEPS, distance * self._width / _STEPS)
            compared[name] = audit.but(agreed=agreed, apart=apart)
        return compared
