"""The least that an organisation requires a system's records to gate on, and whether a counted bundle does."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Annotated, Literal

from releaserecord.record.base import WITHOUT_DEFAULTS, Stored
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.text import fold


class Standard(Gate):
    """A gate that a record must have, with this limit or a stricter one."""

    split: Literal["regression"] | None = None
    """Set when it is for a regression suite."""


SystemStandards = dict[str, list[Annotated[Standard, WITHOUT_DEFAULTS]]]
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


class Shortfall(Stored):
    """One way in which a bundle does not meet the standards. `report.words.standards.shortfall_text` words it."""

    lack: Lack
    system: str
    evaluation: str | None = None
    standard: Annotated[Standard, WITHOUT_DEFAULTS] | None = None
    """With one class at most. None, like `evaluation`, for a system that is not listed."""
    looser_gate: int | None = None
    """The index, among the evaluation's gates, of one that lacks only the limit."""


def shortfalls(counted: Counted, standards: Standards | None) -> list[Shortfall]:
    """Every standard that the bundle does not meet. `standards` is None when the trust file has no such key."""
    if standards is None:
        return []
    system = counted.release.system
    required = standards_for(system, standards)
    if not required:
        return [Shortfall(lack=Lack.UNLISTED_SYSTEM, system=system)]
    found: list[Shortfall] = []
    for name, listed in required.items():
        for standard in listed:
            found += _shortfalls_of(standard, name, counted)
    return found


def standards_for(system: str, standards: Standards | None) -> SystemStandards:
    """The standards of one system. Where its name is listed in several letter cases, all of them apply."""
    required: SystemStandards = {}
    for listed_system, evaluations in (standards or {}).items():
        if fold(listed_system) == fold(system):
            for name, listed in evaluations.items():
                required.setdefault(name, []).extend(listed)
    return required


def answers_a_standard(gate: Gate, name: str, evaluation: Evaluation, required: SystemStandards) -> bool:
    """Whether this gate of the evaluation `name` meets a standard, for any one of the standard's classes."""
    for standard in standards_on(name, required):
        for part in _by_class(standard):
            if _meets(gate, part, evaluation):
                return True
    return False


def standards_on(name: str, required: SystemStandards) -> Iterator[Standard]:
    """The standards for the evaluation with this name, in any letter case."""
    for listed_name, listed in required.items():
        if fold(listed_name) == fold(name):
            yield from listed


def _shortfalls_of(standard: Standard, listed_name: str, counted: Counted) -> Iterator[Shortfall]:
    """Every evaluation with that name must meet it, so that none can stand in for its namesake."""
    system = counted.release.system
    names = [name for name in counted.evaluations if fold(name) == fold(listed_name)]
    if not names:
        yield Shortfall(lack=Lack.NO_EVALUATION, system=system, evaluation=listed_name, standard=standard)
    for name in names:
        for part in _by_class(standard):
            yield from _shortfall_in(counted, name, part)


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


def _by_class(standard: Standard) -> list[Standard]:
    """Each class may be met by a gate of its own."""
    return [standard.but(classes=[name]) for name in standard.classes] or [standard]


def _meets(gate: Gate, standard: Standard, evaluation: Evaluation) -> bool:
    """The standard has one class at most. With none, it means the evaluation's positive class."""
    [wanted] = evaluation.by_class(standard)
    return any(part.is_at_least_as_strict_as(wanted, evaluation.gated_slices) for part in evaluation.by_class(gate))
