"""What the register says of a release's results: its leading figures, its limits, and what changed since the last."""

from releaserecord.record.counted.bundle import Counted
from releaserecord.record.documents.history import ChangedAspect, Changes
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.assessed import assessed_evaluations
from releaserecord.report.pages.register.register import KeyFigure, Listed
from releaserecord.report.words.changes import changes_in_full, changes_sentence
from releaserecord.report.words.digits import spelled
from releaserecord.report.words.gate_sorts import gate_text
from releaserecord.report.words.key_figures import HANDLED_ALONE, handled_alone
from releaserecord.report.words.prose import sentence
from releaserecord.report.words.staffing import target_text


def key_figures(assessment: Assessment) -> list[KeyFigure]:
    """For each evaluation, the figure that leads it and how much the system handled with no person."""
    figures = []
    for assessed in assessed_evaluations(assessment):
        lead = assessed.lead
        figures.append(KeyFigure(assessed.name, lead.title, spelled(lead.shown_in(assessed.figures))))
        figures.append(KeyFigure(assessed.name, HANDLED_ALONE, spelled(handled_alone(assessed))))
    return figures


def limits_of(bundle: Counted) -> list[str]:
    """A clause for each gate, and for the wait target."""
    limits = []
    for name, evaluation in bundle.evaluations.items():
        where = f" in {name}" if len(bundle.evaluations) > 1 else ""
        limits += [gate_text(gate, evaluation) + where for gate in evaluation.gates]
    if bundle.review_queue:
        limits.append(f"wait target {target_text(bundle.review_queue.wait_target)}")
    return limits


def compared(listed: Listed, before: Listed | None) -> list[tuple[str, str, str | None]]:
    """Each figure's name, its value, and its value in the release before, if that has the same figure."""
    earlier = {(figure.evaluation, figure.title): figure.shown for figure in before.figures} if before else {}
    has_several = len({figure.evaluation for figure in listed.figures}) > 1
    return [
        (
            f"{figure.title} in {figure.evaluation}" if has_several else figure.title,
            figure.shown,
            earlier.get((figure.evaluation, figure.title)),
        )
        for figure in listed.figures
    ]


def what_changed(changes: Changes) -> list[str]:
    """A sentence for each change, with each limit before and after. An artifact is only named."""
    artifacts = [changed for changed in changes.differences if changed.what == "artifact"]
    others = [changed for changed in changes.differences if changed.what != "artifact"]
    lines = [*changes_in_full(changes.but(differences=others)), *map(_artifact, artifacts)]
    return lines or [sentence(changes_sentence(changes))]


def _artifact(changed: ChangedAspect) -> str:
    if changed.before is None:
        return f"The artifact {changed.name} is new."
    if changed.now is None:
        return f"The artifact {changed.name} is gone."
    return f"The artifact {changed.name} changed."
