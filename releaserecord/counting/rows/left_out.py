"""The rows that `where` and `eligible` left out, so that they can be counted after all.

Two sorts of row are not left out: those that another evaluation answers for, and those of another whole run.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from releaserecord.counting.rows.count.ranking import HAS_RANK
from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.readmitted import readmitted
from releaserecord.counting.rows.interpret.requests import Requests, totals
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.outcome import Scope
from releaserecord.record.counted.reading import LeftOut, Reading
from releaserecord.record.metrics import Guard

_NEARLY_ALL = 0.9
"""A run is whole if it repeats more than this share of the kept ids. A second try at the failures repeats fewer."""


class LeftOutRows:
    """Nothing is worked out for a file that has no filter, or for a record that was made before this rule."""

    def __init__(self, requests: Requests, elsewhere: Iterable[Requests] = ()) -> None:
        """`elsewhere` are the files of the evaluations that may answer for some of these rows. It is read lazily."""
        self.requests = requests
        self._elsewhere = elsewhere

    @cached_property
    def with_kept(self) -> Requests | None:
        """The requests as they would be with no filter. None if no row is left out."""
        if self._rows is None or not self.requests.engine.all(f"FROM {self._rows} LIMIT 1"):
            return None
        return readmitted(self.requests, self._rows)

    def noted_in(self, reading: Reading) -> Reading:
        """The reading, with what each filter left out."""
        return reading.but(by_where=self._results("left_out"), by_eligibility=self._results("ineligible"))

    @cached_property
    def _rows(self) -> str | None:
        """A table of their `row`, `outcome_index` and `n`, and of whether each `fails` a check that a gate names."""
        requests = self.requests
        is_filtered = any(outcome.scope != "eligible" for outcome in requests.outcomes)
        if not is_filtered or requests.instructions.rows.is_before_format_3:
            return None
        conditions = [f"NOT ({requests.eligible})", "n > 0"]
        conditions += [f"row NOT IN ({rows})" for rows in self._answered_for()]
        if requests.kind.has_hits:  # a hit below the top places is in no figure, kept or not
            conditions.append(f"coalesce(r_rank_number <= {requests.terms.k}, true)")
        gated = {gate.check for gate in requests.instructions.gates}
        failures = [f"{check.verdict} = {Verdict.FAILED}" for name, check in requests.checks.items() if name in gated]
        return requests.engine.table(
            f"SELECT row, outcome_index, n, {' OR '.join(['false', *failures])} AS fails "
            f"FROM {requests.rows} WHERE {' AND '.join(conditions)}"
        )

    def _answered_for(self) -> Iterator[str]:
        """Queries for each `row` that is in no figure here, and is not left out either."""
        yield from _other_runs(self.requests)
        for other in self._elsewhere:
            if _table_of(other) == _table_of(self.requests):
                yield from _answered_for_by(other, self.requests)

    def _results(self, scope: Scope) -> LeftOut | None:
        """None if this filter removed no row at all."""
        if self._rows is None or not any(n for outcome, n in totals(self.requests) if outcome.scope == scope):
            return None
        found: Counter[str] = Counter()
        for index, fails, n in self.requests.engine.all(
            f"SELECT outcome_index, fails, sum(n) FROM {self._rows} GROUP BY ALL"
        ):
            outcome = self.requests.outcomes[index]
            if outcome.scope != scope:
                continue
            found["requests"] += n
            if outcome.state == "errored":
                found["errored"] += n
            elif outcome.state in ("escalated", "withheld"):
                found["escalated"] += n
            elif outcome.is_bad:
                found["wrong"] += n
            elif fails:
                found["failed"] += n
            elif outcome.right is None:
                found["unlabelled"] += n
        return LeftOut(requests=found.pop("requests", 0), **found)


def _answered_for_by(other: Requests, own: Requests) -> Iterator[str]:
    """Queries for each `row` that another evaluation of the same file, with no looser limits, answers for."""
    on_errors = _overall_gates(own, lambda gate: _limits_errors(gate, own))
    on_the_rest = _overall_gates(own, lambda gate: gate.metric is None)
    if not on_errors or other.terms.k != own.terms.k or not _is_held_to(on_errors, other):
        return  # a regression suite has no such gates, as it can gate only on counts
    counted = [f"SELECT row FROM {other.rows} WHERE {other.eligible}", *_other_runs(other)]
    if _result_columns(other) != _result_columns(own):
        # It asks another question, so it says nothing of a result that a row has here.
        has_none = own.having(lambda outcome: outcome.right is None and outcome.state != "errored")
        counted = [f"SELECT row FROM {own.rows} WHERE {has_none} AND row IN ({rows})" for rows in counted]
    elif other.instructions.rows.values == own.instructions.rows.values and not _is_held_to(on_the_rest, other):
        return  # it is a part of the same test, so its rows must meet the same checks and measures
    yield from counted


def _limits_errors(gate: Gate, requests: Requests) -> bool:
    if requests.terms.quality is not None:
        return requests.terms.is_quality(gate.measure)
    return gate.definition.guards in (Guard.ERRORS, Guard.ERRORS_IF_REVIEWED)


def _result_columns(requests: Requests) -> set[str]:
    """The columns that say whether an answer is right."""
    instructions = requests.instructions
    aliases = ["r_outcome", "r_label", "r_prediction", "r_positive_score", "r_retrieved", "r_relevant"]
    aliases += [instructions.check_aliases[name] for name in instructions.right_when]
    aliases += [alias for name, alias in instructions.measure_aliases.items() if name == instructions.terms.quality]
    return {requests.loaded.column(alias) for alias in aliases if alias in requests.loaded.found}


def _overall_gates(requests: Requests, is_wanted: Callable[[Gate], bool]) -> list[Gate]:
    """Those on the whole test, and not against a baseline."""
    gates = filter(is_wanted, requests.instructions.gates)
    return [gate for gate in gates if not gate.columns and not gate.is_against_baseline]


def _is_held_to(needed: list[Gate], requests: Requests) -> bool:
    return all(any(gate.is_at_least_as_strict_as(one, {}) for gate in requests.instructions.gates) for one in needed)


def _table_of(requests: Requests) -> tuple[object, ...]:
    """Two files for which this is the same number their rows alike."""
    loaded, rows = requests.loaded, requests.instructions.rows
    options = [rows.option(option.key) for option in loaded.reader.options]
    return loaded.digest.sha256, loaded.reader.name, rows.sheet, rows.records, options


def _other_runs(requests: Requests) -> Iterator[str]:
    """Queries for each `row` that bears an id of the kept run, in another that repeats nearly every kept id.

    A run is a value of a filtered column. A group alone is no id, as one run has many rows in it. Two runs of a
    ranking find other documents, so there the id is the query, which a run repeats by filling its first kept place.
    """
    if requests.kind.has_hits:
        name, place = "tidy(r_group)", f"CASE WHEN {HAS_RANK} THEN r_rank_number ELSE 1 END"
    elif requests.has("id") and _has_room_for_another_run(requests):
        name, place = f"[{requests.identity}]", "1"
    else:
        return
    for index in range(len(requests.instructions.rows.where)):
        rows = f"""(SELECT row, kept, {requests.eligible} AS eligible, where{index} AS run, {name} AS name,
            {place} AS place FROM {requests.rows} WHERE n > 0)"""
        yield f"""WITH
            needed AS (SELECT name, min(place) AS place FROM {rows} WHERE eligible GROUP BY name),
            kept_runs AS (SELECT DISTINCT run FROM {rows} WHERE kept),
            others AS (FROM {rows} WHERE run NOT IN (FROM kept_runs)),
            whole_runs AS (
                SELECT fold(run) FROM others JOIN needed USING (name, place)
                GROUP BY 1 HAVING count(DISTINCT name) > {_NEARLY_ALL} * (SELECT count(*) FROM needed))
            SELECT row FROM others SEMI JOIN (FROM {rows} WHERE run IN (FROM kept_runs)) USING (name)
            WHERE fold(run) IN (FROM whole_runs)"""


def _has_room_for_another_run(requests: Requests) -> bool:
    """Counting rows is much quicker than comparing their ids."""
    sql = f"SELECT count_if(NOT kept) > {_NEARLY_ALL} * count_if({requests.eligible}) FROM {requests.rows} WHERE n > 0"
    return bool(requests.engine.value(sql))
