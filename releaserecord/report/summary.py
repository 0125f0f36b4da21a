"""What page 1 and the terminal both say: why this verdict, and what the evidence does not show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from releaserecord.record.assessment import Assessment
from releaserecord.record.metrics.overall import ACCURACY
from releaserecord.record.record import Source
from releaserecord.report import digits
from releaserecord.report.assessed import assessed_evaluations
from releaserecord.report.caveats import caveats_of
from releaserecord.report.digits import plural
from releaserecord.report.gates import GateRow, gate_rows
from releaserecord.report.history import history_alerts, history_lines
from releaserecord.report.prose import sentences

NOT_SHOWN = "What the evidence does not show"
"""The heading over the caveats and limitations."""


@dataclass(frozen=True)
class Summary:
    why: str
    alerts: list[str]
    """What a reader must not miss, whatever the verdict."""
    gates: list[GateRow]
    caveats: list[str]
    """Heaviest first."""
    limitations: list[str]
    """In the bundle's own words."""
    history: list[str]

    @property
    def not_shown(self) -> list[str]:
        return self.caveats + self.limitations


def summarise(assessment: Assessment, sources: Sequence[Source]) -> Summary:
    """`sources` are the files that were read. Counts that none of them backs are said to be typed."""
    rows, history = gate_rows(assessment), assessment.bundle.history
    earlier = history_alerts(history) if history else []
    return Summary(
        why=_why(assessment, rows),
        alerts=[*earlier, *_other_doubts(rows), *_answers_less(assessment), *_work_unresolved(assessment)],
        gates=rows,
        caveats=caveats_of(assessment, sources),
        limitations=assessment.bundle.release.limitations,
        history=history_lines(history) if history else [],
    )


def _why(assessment: Assessment, rows: list[GateRow]) -> str:
    unmet = [row for row in rows if row.status != "pass"]
    if len(unmet) > 1:
        others = plural(len(unmet) - 1, "other gate is", "other gates are")
        return sentences(f"{unmet[0].shortfall}; {others} also unmet.", unmet[0].doubt)
    if unmet:
        return sentences(f"{unmet[0].shortfall}.", unmet[0].doubt)
    if assessment.verdict != "pass":
        return "The gates hold, but this system met the same test set before under other terms, so it is no fair test."
    hold = {1: "The one gate holds", 2: "Both gates hold"}.get(len(rows), f"All {len(rows):,} gates hold")
    why = f"{hold} with 95% confidence, with any missing label counted against the release."
    if any(evaluation.is_regression for evaluation in assessment.bundle.evaluations.values()):
        why += " Those on a regression suite are plain counts, and claim no confidence."
    return why


def _other_doubts(rows: list[GateRow]) -> list[str]:
    """Each doubt once, apart from that of the worst row, which the verdict's own sentence gives."""
    doubts = dict.fromkeys(row.doubt for row in rows)
    return [doubt for doubt in list(doubts)[1:] if doubt]


def _answers_less(assessment: Assessment) -> Iterator[str]:
    for assessed in assessed_evaluations(assessment):
        before, now = assessed.figures.baseline, assessed.figures.counts
        if before and before.answers_less:
            where = f" in {assessed.name}" if len(assessment.evaluations) > 1 else ""
            yield (
                f"Accuracy{where} rose from {digits.shown(before.rate(ACCURACY))} to {assessed.shown(ACCURACY)}, "
                f"but fewer requests were answered correctly: it got {now.right:,} of {now.eligible:,} requests right, "
                f"where {before.name} got {before.counts.right:,} of {before.counts.eligible:,}."
            )


def _work_unresolved(assessment: Assessment) -> Iterator[str]:
    plan, result = assessment.bundle.queue, assessment.queue
    if plan is None or result is None:
        return
    if result.route == "unresolved":
        eligible = sum(rate.n for rate in result.sent.values())
        yield (
            f"Nobody reviews what the system passes on: {result.unresolved:,} of {eligible:,} requests go unresolved. "
            f"What the user gets: {plan.fallback}"
        )
    elif result.status != "pass":
        yield f"When review cannot keep up, this is what the user gets: {plan.fallback}"
