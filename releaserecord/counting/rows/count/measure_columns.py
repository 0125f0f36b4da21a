"""Where the values of each measure, or of a mean of the kind itself, are found in the rows."""

from dataclasses import dataclass

from releaserecord.counting.rows.count.blocks import without_the_judge
from releaserecord.counting.rows.count.draws import drawn_in
from releaserecord.counting.rows.count.ranking import value_of_hits
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.load.file import PEOPLES_GRADE
from releaserecord.counting.rows.load.lists import value_of_query
from releaserecord.record.counted.counts import BY_PEOPLE, Path
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Measure
from releaserecord.record.counted.outcome import Outcome, is_eligible_answer, is_on_the_curve
from releaserecord.record.kinds.ranking import leading_metric


@dataclass(frozen=True)
class MeasureColumn:
    """A measure, and its column in one file."""

    name: str
    measure: Measure
    alias: str
    requests: Requests
    path: Path = ()
    """Where its values are kept in a block of counts."""
    is_of_the_draw: bool = False
    """Whether it is over only the answers that were drawn for people."""

    @property
    def number(self) -> str:
        """SQL for a row's value, which is NULL if it is missing."""
        is_known = f"isfinite({self.alias}_number)"
        if self.name == self.requests.terms.quality:  # not where its grader failed, or its row cannot be read
            is_known = self.requests.having(lambda outcome: outcome.right is not None)
        return f"(CASE WHEN {is_known} THEN {self.alias}_number END)"

    @property
    def applies(self) -> str:
        """SQL that is true for the rows that the measure is over."""
        if self.is_of_the_draw:
            is_drawn = drawn_in(self.requests)
            return f"({self.requests.having(lambda one: is_eligible_answer(one) and is_drawn(one))} AND n > 0)"
        if self.measure.over == "answers":
            answered = self.requests.having(is_eligible_answer)
            return f"({answered} AND n > 0)"
        return f"({self.requests.eligible} AND n > 0)"

    @property
    def is_read(self) -> str:
        """SQL that is true where its cell is counted. An answer that is withheld still has its quality on the curve."""
        if self.name != self.requests.terms.quality:
            return self.applies
        return f"({self.requests.having(is_on_the_curve)} AND n > 0)"

    @property
    def errored(self) -> str | None:
        """SQL that is true for the errored requests, whose values help no gate. None if no gate has any to judge."""
        requests = self.requests
        if not self.gates or requests.instructions.rows.is_before_format_3:
            return None
        return requests.having(self._is_errored) if any(map(self._is_errored, requests.outcomes)) else None

    def _is_errored(self, outcome: Outcome) -> bool:
        is_measured = outcome.scope == "eligible" and (self.measure.over == "requests" or outcome.state == "answered")
        return is_measured and (outcome.state == "errored" or outcome.came_with_an_error)

    @property
    def trusted_number(self) -> str:
        """SQL for a row's value, which is NULL also if its request errored."""
        errored = self.errored
        return f"(CASE WHEN NOT ({errored}) THEN {self.number} END)" if errored else self.number

    @property
    def gates(self) -> list[Gate]:
        """The gates on this measure."""
        return [gate for gate in self.requests.instructions.gates if gate.values_judged == self.name]

    @property
    def of_hits(self) -> str:
        """Where rows are hits: an SQL aggregate for their query's value."""
        return f"max({self.number}) FILTER ({self.applies})"


class OwnMeanColumn(MeasureColumn):
    """One of a ranking's own means. A query that went unanswered, by an error too, is known to score 0."""

    @property
    def errored(self) -> None:
        return None

    @property
    def number(self) -> str:
        is_unanswered = self.requests.having(lambda outcome: outcome.state != "answered")
        is_labelled = self.requests.having(lambda outcome: outcome.right is not None)
        return f"""(CASE WHEN {is_unanswered} AND relevant_items IS NOT NULL THEN 0
            WHEN {is_labelled} THEN {value_of_query(self.name, self.requests.terms.k)} END)"""

    @property
    def of_hits(self) -> str:
        return value_of_hits(self.name, self.requests)


def measure_columns(requests: Requests) -> list[MeasureColumn]:
    """The measures whose columns the file has."""
    measures, aliases = requests.instructions.measures, requests.instructions.measure_aliases
    columns = [MeasureColumn(name, measures[name], alias, requests) for name, alias in aliases.items()]
    return [column for column in columns if column.alias in requests.loaded.found]


def counted_columns(requests: Requests) -> list[MeasureColumn]:
    """Those, and the kind's own means."""
    means = enumerate(requests.instructions.own_means)
    own = [OwnMeanColumn(mean.name, mean.measure, f"mean{index}", requests) for index, mean in means]
    return [*measure_columns(requests), *own]


def grading_column(requests: Requests) -> MeasureColumn:
    """For graded answers: the quality, or the one of a ranking's means that leads."""
    name = requests.terms.quality or leading_metric(requests.instructions.gates)
    return next(column for column in counted_columns(requests) if column.name == name)


def peoples_column(requests: Requests) -> MeasureColumn | None:
    """The quality as people gave it in an audit, where the file has one."""
    quality = requests.instructions.quality
    if quality is None or not requests.has("audit"):
        return None
    return MeasureColumn(quality.name, quality.measure, PEOPLES_GRADE, without_the_judge(requests), BY_PEOPLE)
