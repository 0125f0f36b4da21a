"""The least that an organisation requires of a system's records, and whether a counted bundle has it."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import BeforeValidator, JsonValue, PlainSerializer

from releaserecord.record.base import WITHOUT_DEFAULTS, Stored
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.terms import EACH_CLASS
from releaserecord.record.metrics import CostMetric
from releaserecord.record.metrics.named import MeasureMetric
from releaserecord.record.standard_parts import Keys, Parts, mismatches, part_at
from releaserecord.text import fold


class Standard(Gate):
    """A gate that a record must have, with this limit or a stricter one."""

    split: Literal["regression"] | None = None
    """Set when it is for a regression suite."""

    def is_for_each_class(self, evaluation: Evaluation) -> bool:
        """It is if it says `each`, or if it would be for the positive class and there is none."""
        if self.classes:
            return EACH_CLASS in map(fold, self.classes)
        return self.definition.per_class and evaluation.no_positive_class


class Required(Stored):
    """What one evaluation must have."""

    gates: list[Standard]
    parts: Parts = {}

    def as_typed(self) -> JsonValue:
        """As a trust file and a record have it: a list of gates, or else a mapping with `gates`."""
        gates: JsonValue = [standard.to_json() for standard in self.gates]
        if not self.parts:
            return gates
        return {"gates": gates, **self.parts}


def _from_typed(value: object) -> object:
    if isinstance(value, list):
        return {"gates": value}
    if isinstance(value, dict):
        return {"gates": value.get("gates"), "parts": {key: part for key, part in value.items() if key != "gates"}}
    return value


SystemStandards = dict[str, Annotated[Required, BeforeValidator(_from_typed), PlainSerializer(Required.as_typed)]]
"""Evaluation → its standards."""
Standards = dict[str, SystemStandards]
"""System → evaluation → its standards."""


class Lack(StrEnum):
    """Why a bundle falls short."""

    UNLISTED_SYSTEM = "unlisted-system"
    NO_EVALUATION = "no-evaluation"
    OTHER_SPLIT = "other-split"
    NO_GATE = "no-gate"
    LOOSER_LIMIT = "looser-limit"
    OTHER_VALUE = "other-value"
    WITHHELD_VALUE = "withheld-value"
    """The record does not show the value, so it cannot be compared."""
    OWN_SCOPE = "own-scope"
    """`out_of_scope` excuses rows that the standard does not."""


class Shortfall(Stored):
    """One way in which a bundle does not meet the standards. `report.words.standards.shortfall_text` words it."""

    lack: Lack
    system: str
    evaluation: str | None = None
    standard: Annotated[Standard, WITHOUT_DEFAULTS] | None = None
    """With one class at most, or `each`. None where the lack is not of a gate."""
    looser_gate: int | None = None
    """The index, among the evaluation's gates, of one that lacks only the limit."""
    keys: Keys = ()
    """Where in the evaluation a part is not as the standard has it."""
    wanted: JsonValue = None
    """The standard's value there."""


def shortfalls(counted: Counted, standards: Standards | None) -> list[Shortfall]:
    """Every standard that the bundle does not meet. `standards` is None when the trust file has no such key."""
    if standards is None:
        return []
    system = counted.release.system
    listed = list(listed_for(system, standards))
    if not listed:
        return [Shortfall(lack=Lack.UNLISTED_SYSTEM, system=system)]
    return [found for name, required in listed for found in _shortfalls_of(required, name, counted)]


def listed_for(system: str, standards: Standards | None) -> Iterator[tuple[str, Required]]:
    """Each evaluation's name and standard. Where a system is listed in several letter cases, all of them apply."""
    for listed_system, evaluations in (standards or {}).items():
        if fold(listed_system) == fold(system):
            yield from evaluations.items()


def standards_for(system: str, standards: Standards | None) -> SystemStandards:
    """The same, as a record keeps them."""
    joined: SystemStandards = {}
    for name, required in listed_for(system, standards):
        before = joined.get(name, Required(gates=[]))
        joined[name] = Required(gates=before.gates + required.gates, parts=before.parts | required.parts)
    return joined


def undefined_in(required: Required) -> Iterator[Keys]:
    """The parts that its gates need and it leaves to the team: 2,000 may be seconds, and a check may pass anything."""
    for standard in required.gates:
        meanings: list[Keys] = []
        if standard.check:
            meanings = [("checks", standard.check)]
        elif standard.measure:
            meanings = [("measures", standard.measure, "unit"), ("measures", standard.measure, "range")]
        elif isinstance(standard.definition, CostMetric):
            meanings = [("costs", "unit")]
        elif isinstance(standard.definition, MeasureMetric):  # a mean over queries rises with k
            meanings = [("k",)]
        if meanings and all(part_at(required.parts, *keys) is None for keys in meanings):
            yield meanings[0]


def answers_a_standard(gate: Gate, name: str, evaluation: Evaluation, required: SystemStandards) -> bool:
    """Whether this gate of the evaluation `name` meets a standard, for any one of the standard's classes."""
    for standard in standards_on(name, required):
        for part in _by_class(standard, evaluation):
            if _meets(gate, part, evaluation):
                return True
    return False


def standards_on(name: str, required: SystemStandards) -> Iterator[Standard]:
    """The standards for the evaluation with this name, in any letter case."""
    for listed_name, listed in required.items():
        if fold(listed_name) == fold(name):
            yield from listed.gates


def _shortfalls_of(required: Required, listed_name: str, counted: Counted) -> Iterator[Shortfall]:
    """Every evaluation with that name must meet it, so that none can stand in for its namesake."""
    system = counted.release.system
    names = [name for name in counted.evaluations if fold(name) == fold(listed_name)]
    if not names:
        for standard in required.gates:
            yield Shortfall(lack=Lack.NO_EVALUATION, system=system, evaluation=listed_name, standard=standard)
    for name in names:
        evaluation = counted.evaluations[name]
        for standard in required.gates:
            unmet = [one for part in _by_class(standard, evaluation) for one in _shortfall_in(counted, name, part)]
            if unmet and standard.is_for_each_class(evaluation):
                unmet = [unmet[0].but(standard=standard)]
            yield from unmet
        for keys, wanted, is_withheld in mismatches(required.parts, evaluation):
            if counted.review_of and keys == ("dataset", "split") and evaluation.dataset.split == "production":
                continue  # a review has no held-out test, and live traffic takes its place
            lack = Lack.WITHHELD_VALUE if is_withheld else Lack.OTHER_VALUE
            yield Shortfall(lack=lack, system=system, evaluation=name, keys=keys, wanted=wanted)
        for block in _with_own_scope(required, evaluation):
            yield Shortfall(lack=Lack.OWN_SCOPE, system=system, evaluation=name, keys=(block, "out_of_scope"))


def _with_own_scope(required: Required, evaluation: Evaluation) -> Iterator[str]:
    """Those of `rows` and `baseline` whose `out_of_scope` the standard does not share.

    Where it gives a `where`, that is compared like any other part.
    """
    reading, baseline = evaluation.reading, evaluation.baseline
    if reading and reading.out_of_scope:
        # A standard that names the rows to keep lets no others go by an `eligible` column, unless it names that too.
        marks_more = evaluation.counts.coverage.ineligible and part_at(required.parts, "rows", "where")
        if not _shares_scope(required, "rows", bool(reading.where)) or (
            marks_more and not part_at(required.parts, "rows", "columns", "eligible")
        ):
            yield "rows"
    is_compared = any(standard.is_against_baseline for standard in required.gates)
    if is_compared and baseline and baseline.reading and baseline.reading.out_of_scope:
        is_inherited = baseline.where is None and reading is not None and reading.out_of_scope
        if not is_inherited and not _shares_scope(required, "baseline", bool(baseline.reading.where)):
            yield "baseline"


def _shares_scope(required: Required, block: str, has_filter: bool) -> bool:
    if part_at(required.parts, block, "out_of_scope") is None:
        return False
    return not has_filter or part_at(required.parts, block, "where") is not None


def _shortfall_in(counted: Counted, name: str, standard: Standard) -> Iterator[Shortfall]:
    evaluation = counted.evaluations[name]
    no_gate = Shortfall(lack=Lack.NO_GATE, system=counted.release.system, evaluation=name, standard=standard)
    alike = [gate for gate in evaluation.gates if _meets(gate.with_limit(standard.limit), standard, evaluation)]
    # A suite's cases are picked by hand, and only there does a count include the cases left unanswered.
    if evaluation.is_regression != (standard.split == "regression"):
        yield no_gate.but(lack=Lack.OTHER_SPLIT)
    elif not alike:
        yield no_gate
    elif not any(_meets(gate, standard, evaluation) for gate in alike):
        yield no_gate.but(lack=Lack.LOOSER_LIMIT, looser_gate=evaluation.gates.index(alike[0]))


def _by_class(standard: Standard, evaluation: Evaluation) -> list[Standard]:
    """Each class may be met by a gate of its own."""
    names = evaluation.classes if standard.is_for_each_class(evaluation) else standard.classes
    return [standard.but(classes=[name]) for name in names] or [standard]


def _meets(gate: Gate, standard: Standard, evaluation: Evaluation) -> bool:
    """The standard has one class at most. With none, it means the evaluation's positive class."""
    [wanted] = evaluation.by_class(standard)
    return gate.but(classes=evaluation.classes_of(gate)).is_at_least_as_strict_as(wanted, evaluation.gated_slices)
