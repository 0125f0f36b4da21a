"""A large figure, the phrases that all three share, and the requirement that one is marked by."""

from collections.abc import Callable
from dataclasses import dataclass

from releaserecord.record.figures.assessment import BEST_TO_WORST, GateResult
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import Shown
from releaserecord.report.words.lead import Lead


@dataclass(frozen=True)
class LargeFigure:
    label: str
    figure: str
    details: list[str]
    """Its counts, what makes them add up, and the current system's figure."""


def large(figure: Shown) -> str:
    if not figure.is_defined:
        return "no result"
    return digits.spelled(Shown(figure.lead)) if not figure.counts else figure.lead


def current_system(figure: Shown) -> str:
    return f"Current system: {large(figure)}"


def gate_on(assessed: AssessedEvaluation, lead: Lead) -> GateResult | None:
    return worst_gate(assessed, lead.is_limited_by)


def worst_gate(assessed: AssessedEvaluation, is_meant: Callable[[GateResult], bool]) -> GateResult | None:
    """Of such overall requirements, the one that fared worst."""
    overall = filter(assessed.is_overall, assessed.gates)
    return max(filter(is_meant, overall), key=shortfall, default=None)


def shortfall(gate: GateResult) -> int:
    return BEST_TO_WORST.index(gate.status)
