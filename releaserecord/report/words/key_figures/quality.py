"""The first large figure: how often the system is wrong, or whichever figure of its quality decides."""

from releaserecord.record.counted.counts import judge_of
from releaserecord.record.figures.assessment import GateResult
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import ACCURACY, RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import counts_of, plural
from releaserecord.report.words.gate_sorts import wording_of
from releaserecord.report.words.key_figures.figure import (
    LargeFigure,
    current_system,
    gate_on,
    large,
    shortfall,
    worst_gate,
)
from releaserecord.report.words.lead import OF_ANSWERS, Figure, Lead, of_rate
from releaserecord.report.words.plain_gates import one_result
from releaserecord.report.words.prose import capitalised

_LABELS = {RISK.name: "Wrong answers", ACCURACY.name: "Right answers", RECALL.name: "Real cases caught"}
_UNMET = {"fail": "Requirement not met", "unproven": "Requirement unproven"}


def quality_figure(assessed: AssessedEvaluation) -> LargeFigure:
    lead = _deciding(assessed)
    gate = gate_on(assessed, lead)
    if (gate is None or gate.status == "pass") and (score := _unmet_score(assessed)):
        return score
    figure = gate.rate if gate and gate.rate else lead.of(assessed.figures)
    result = lead.result(figure, gate.limit if gate else None)
    label, meaning = _label_and_meaning(assessed, lead)
    counts = counts_of(result)
    if lead.name in OF_ANSWERS and result.counts and result.is_defined and not _is_estimated(figure):
        counts += " answers"
    elif counts[:1].isdigit() and " of " not in counts:
        counts = f"based on {counts}"
    details = [
        _unmet(assessed, lead, gate),
        meaning,
        capitalised(counts),
        _unknown(assessed, figure),
        _wrong_answers(assessed) if lead.name == RECALL.name else _uncaught(assessed),
    ]
    if before := assessed.figures.baseline:
        current = current_system(lead.result(lead.of(before)))
        if judge_of(assessed.evaluation) and _is_estimated(figure) and not _is_estimated(lead.of(before)):
            current += ", not from people's sample, so not compared"
        details.append(current)
    return LargeFigure(label, capitalised(large(result)), list(filter(None, details)))


def _unmet(assessed: AssessedEvaluation, lead: Lead, gate: GateResult | None) -> str | None:
    """A figure can meet its own limit, and still be too far behind the current system's."""
    if gate and gate.status != "pass":
        return _UNMET[gate.status]
    forms = OF_ANSWERS if lead.name in OF_ANSWERS else (lead.name,)
    compared = worst_gate(assessed, lambda each: each.is_against_baseline and each.definition.name in forms)
    if compared is None or compared.status == "pass":
        return None
    against = f"{'falls short' if compared.status == 'fail' else 'is unproven'} against the current system"
    return f"Within its own limit, but {against}" if gate else f"It {against}"


def _unmet_score(assessed: AssessedEvaluation) -> LargeFigure | None:
    """A macro-F1 or an AUC that falls short. A share of right answers in its place would seem to meet its limit."""
    gate = worst_gate(assessed, lambda each: bool(each.average or each.auc))
    if gate is None or gate.status == "pass":
        return None
    score, meaning = one_result(gate, assessed.evaluation), wording_of(gate, assessed.evaluation).plain_subject()
    details = [_UNMET[gate.status], f"{capitalised(meaning)}, not the share that is right", _wrong_answers(assessed)]
    details.append(_unknown(assessed, assessed.figures.rate(RISK)))
    if before := assessed.figures.baseline:
        details.append(f"Current system, wrong: {large(of_rate(RISK).result(before.rate(RISK)))}")
    return LargeFigure("Quality", capitalised(large(score)), list(filter(None, details)))


def _deciding(assessed: AssessedEvaluation) -> Lead:
    """A recall that falls short, lest few wrong answers flatter it. Otherwise the figure as its requirement puts it."""
    if assessed.lead.name not in OF_ANSWERS:
        return assessed.lead
    if (recall := gate_on(assessed, of_rate(RECALL))) and recall.status != "pass":
        return of_rate(RECALL)
    forms = [assessed.lead, of_rate(RISK), of_rate(ACCURACY)]
    shortfalls = {form: shortfall(gate) for form in forms if (gate := gate_on(assessed, form))}
    return max(shortfalls, key=shortfalls.__getitem__, default=assessed.lead)


def _wrong_answers(assessed: AssessedEvaluation) -> str | None:
    wrong = of_rate(RISK).result(assessed.figures.rate(RISK))
    return f"Wrong overall: {digits.spelled(wrong)}" if wrong.is_defined else None


def _uncaught(assessed: AssessedEvaluation) -> str | None:
    """Few wrong answers can hide many missed cases, where those are rare or go unanswered."""
    gate = gate_on(assessed, of_rate(RECALL))
    if gate is None or gate.rate is None:
        return None
    missed = gate.rate.n - gate.rate.k
    if not missed or _is_estimated(gate.rate):
        return None
    return f"Real cases not caught: {missed:,} of {gate.rate.n:,}"


def _label_and_meaning(assessed: AssessedEvaluation, lead: Lead) -> tuple[str, str | None]:
    """The label of a rate needs no meaning under it. A grade says nothing without its scale."""
    if lead.name in _LABELS:
        return _LABELS[lead.name], None
    evaluation, meaning = assessed.evaluation, capitalised(lead.meaning)
    label = "Quality" if lead.better == "higher" else "Quality (lower is better)"
    if evaluation.quality is None:
        return label, meaning
    if evaluation.measures[evaluation.quality].of:
        return "Size of errors", meaning
    least, most = map(digits.exact, lead.possible)
    return label, f"{meaning}, from {least} to {most}"


def _is_estimated(figure: Figure) -> bool:
    return bool(figure.sampled or (isinstance(figure, Rate) and figure.corrected))


def _unknown(assessed: AssessedEvaluation, figure: Figure) -> str | None:
    """What the figure leaves out. Beside a sample, labels are missing by design."""
    if not isinstance(figure, Rate):
        return f"{plural(figure.missing, 'more has', 'more have')} no value" if figure.missing else None
    missing = assessed.figures.counts.unlabelled
    if not missing or _is_estimated(figure):
        return None
    which = ("hit has", "hits have") if assessed.kind.has_hits else ("more has", "more have")
    return f"{plural(missing, *which)} no label"
