"""Which slices and classes a gate covers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from releaserecord.assess.figures.system import SystemResults
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.slices import Slice, Where, find_slice, value_in
from releaserecord.record.counted.tally import Tally


@dataclass(frozen=True)
class Scope:
    """The requests and the class that one result of a gate is about."""

    where: Where
    tally: Tally | None
    """None when the gate names a slice that does not exist."""
    slice: Slice | None = None
    """None for the whole test."""
    of_class: str | None = None


def scopes_of(gate: Gate, system: SystemResults) -> Iterator[Scope]:
    """One scope for each class in each slice."""
    classes = system.evaluation.classes_of(gate)
    for scope in _by_slice(gate, system):
        if not classes:
            yield scope
        for name in classes:
            yield replace(scope, of_class=name)


def _by_slice(gate: Gate, system: SystemResults) -> list[Scope]:
    evaluation = system.evaluation
    if not gate.columns:
        return [Scope({}, system.whole)]
    dimension = evaluation.dimension_of(gate)
    if dimension is None:
        return [Scope(gate.where, None)]
    if gate.each:
        slices = [one for one in evaluation.slices_of(dimension) if not _is_all_ineligible(one)]
        return [Scope({dimension: one.value}, system.tally(one.counts), one) for one in slices]
    named = find_slice(evaluation.slices, dimension, value_in(dimension, gate.where))
    if named is None:
        return [Scope(gate.where, None)]
    return [Scope(gate.where, system.tally(named.counts), named)]


def _is_all_ineligible(one: Slice) -> bool:
    coverage = one.counts.coverage
    return coverage.ineligible > 0 and coverage.eligible == 0
