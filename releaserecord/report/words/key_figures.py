"""The three large figures of page 1: how often the system is wrong, what it handles alone, and what lands on people."""

from dataclasses import dataclass

from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.queue.sent import sent_in_test
from releaserecord.record.counted.counts import judge_of
from releaserecord.record.counted.queue import NoReview, ReviewQueue
from releaserecord.record.figures.assessment import BEST_TO_WORST, GateResult
from releaserecord.record.figures.evaluation import Rate
from releaserecord.record.metrics.of_a_class import RECALL
from releaserecord.record.metrics.overall import ACCURACY, COVERAGE, RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import Shown, plural
from releaserecord.report.words.lead import Figure, Lead, of_rate
from releaserecord.report.words.peoples_work import marked_as
from releaserecord.report.words.prose import capitalised

HANDLED_ALONE = "Handled alone"
_SENT = "Sent to people"
_OF_ANSWERS = (RISK.name, ACCURACY.name)
_LABELS = {RISK.name: "Wrong answers", ACCURACY.name: "Right answers", RECALL.name: "Real cases caught"}
_UNMET = {"fail": "Requirement not met", "unproven": "Requirement unproven"}
_UNMET_ELSEWHERE = {"fail": "It failed on another figure", "unproven": "It is unproven on another figure"}
_THE_REST = {"unresolved": "Left with no answer", "system": "To another system", None: "Not answered"}


@dataclass(frozen=True)
class LargeFigure:
    label: str
    figure: str
    details: list[str]
    """Its counts, what makes them add up, and the current system's figure."""


@dataclass(frozen=True)
class _Division:
    """Where one system's requests went. The three parts add up to all of them."""

    alone: int
    to_people: int
    the_rest: int
    """Those with no answer, where no queue takes them."""

    @classmethod
    def of(cls, system: SystemResults, is_reviewed: bool) -> "_Division":
        sent, counts = sent_in_test(system).k, system.results.counts
        the_rest = 0 if is_reviewed else counts.escalated
        return cls(counts.coverage.eligible - sent, sent - the_rest, the_rest)

    @property
    def requests(self) -> int:
        return self.alone + self.to_people + self.the_rest

    def share_alone(self, limit: float | None = None) -> Shown:
        return digits.fraction(self.alone, self.requests, limit)

    def share_to_people(self) -> Shown:
        return digits.passed_on(self.to_people, self.requests) if self.to_people else Shown("none")

    def share_of_the_rest(self) -> Shown:
        return digits.passed_on(self.the_rest, self.requests)


def handled_alone(assessed: AssessedEvaluation) -> Shown:
    """An answer in a class that people then handle is people's work."""
    division = _Division.of(SystemResults.of_release(assessed.evaluation), is_reviewed=True)
    is_coverage = division.alone == assessed.figures.counts.answered
    gate = _gate_on(assessed, of_rate(COVERAGE)) if is_coverage else None
    return division.share_alone(gate.limit if gate else None)


def large_figures(assessed: AssessedEvaluation, queue: ReviewQueue | NoReview | None) -> list[LargeFigure]:
    """A figure that a requirement is on reads here exactly as it does there."""
    release, is_reviewed = SystemResults.of_release(assessed.evaluation), isinstance(queue, ReviewQueue)
    now, alone = _Division.of(release, is_reviewed), handled_alone(assessed)
    of_alone = [f"{_counts(alone)} {assessed.nouns.requests}"] if alone.counts else []
    before = _Division.of(release.baseline, is_reviewed) if release.baseline else None
    if before:
        of_alone.append(_current(before.share_alone()))
    fate = _THE_REST[queue.route if queue else None] if now.the_rest else ""
    third = _the_rest(fate, now, before) if fate and not now.to_people else _sent(assessed, fate, now, before)
    return [_quality(assessed), LargeFigure(HANDLED_ALONE, _lead(alone), of_alone), third]


def _sent(assessed: AssessedEvaluation, fate: str, now: _Division, before: _Division | None) -> LargeFigure:
    people = now.share_to_people()
    details = [_counts(people), _causes(assessed, now)] if now.to_people else []
    if fate:
        details.append(f"{fate}: the other {digits.spelled(now.share_of_the_rest())}")
    if before:
        details.append(_current(before.share_to_people() if before.to_people else Shown("sends none")))
    return LargeFigure(_SENT, capitalised(_lead(people)), list(filter(None, details)))


def _the_rest(fate: str, now: _Division, before: _Division | None) -> LargeFigure:
    """Where nothing reaches people, a large “None” would hide the requests that get no answer."""
    rest = now.share_of_the_rest()
    details = [_counts(rest), _current(before.share_of_the_rest()) if before else None, f"{_SENT}: none"]
    return LargeFigure(fate, _lead(rest), list(filter(None, details)))


def _causes(assessed: AssessedEvaluation, division: _Division) -> str:
    """Why more can land on people than went unanswered."""
    unanswered = assessed.figures.counts.escalated - division.the_rest
    marked = division.to_people - unanswered
    if not marked:
        return ""
    sent_on = f"marked {marked_as(assessed.evaluation)}"
    return f"{unanswered:,} unanswered, {marked:,} {sent_on}" if unanswered else f"All {sent_on}"


def _quality(assessed: AssessedEvaluation) -> LargeFigure:
    lead = _deciding(assessed)
    gate = _gate_on(assessed, lead)
    figure = gate.rate if gate and gate.rate else lead.of(assessed.figures)
    result = lead.result(figure, gate.limit if gate else None)
    label, meaning = _label_and_meaning(assessed, lead)
    counts = _counts(result)
    if lead.name in _OF_ANSWERS and result.counts and result.is_defined and not _is_estimated(figure):
        counts += " answers"
    elif counts[:1].isdigit() and " of " not in counts:
        counts = f"based on {counts}"
    details = [
        _unmet(assessed, gate),
        meaning,
        capitalised(counts),
        _unknown(assessed, figure),
        _wrong_answers(assessed) if lead.name == RECALL.name else _uncaught(assessed),
    ]
    if before := assessed.figures.baseline:
        current = _current(lead.result(lead.of(before)))
        if judge_of(assessed.evaluation) and _is_estimated(figure) and not _is_estimated(lead.of(before)):
            current += ", not from people's sample, so not compared"
        details.append(current)
    return LargeFigure(label, capitalised(_lead(result)), list(filter(None, details)))


def _unmet(assessed: AssessedEvaluation, gate: GateResult | None) -> str | None:
    """A figure that looks good must not seem to be the one in the headline."""
    if gate and gate.status != "pass":
        return _UNMET[gate.status]
    return _UNMET_ELSEWHERE.get(max(assessed.gates, key=_shortfall).status) if assessed.gates else None


def _deciding(assessed: AssessedEvaluation) -> Lead:
    """A recall that falls short, lest few wrong answers flatter it. Otherwise the figure as its requirement puts it."""
    if assessed.lead.name not in _OF_ANSWERS:
        return assessed.lead
    if (recall := _gate_on(assessed, of_rate(RECALL))) and recall.status != "pass":
        return of_rate(RECALL)
    forms = [assessed.lead, of_rate(RISK), of_rate(ACCURACY)]
    shortfalls = {form: _shortfall(gate) for form in forms if (gate := _gate_on(assessed, form))}
    return max(shortfalls, key=shortfalls.__getitem__, default=assessed.lead)


def _wrong_answers(assessed: AssessedEvaluation) -> str | None:
    wrong = of_rate(RISK).result(assessed.figures.rate(RISK))
    return f"Wrong overall: {digits.spelled(wrong)}" if wrong.is_defined else None


def _uncaught(assessed: AssessedEvaluation) -> str | None:
    """Few wrong answers can hide many missed cases, where those are rare or go unanswered."""
    gate = _gate_on(assessed, of_rate(RECALL))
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


def _gate_on(assessed: AssessedEvaluation, lead: Lead) -> GateResult | None:
    """Of the requirements on this figure, for the whole test and the class to catch, the one that fared worst."""
    classes = (None, assessed.evaluation.positive_class)
    whole = (gate for gate in assessed.gates if not gate.where and not gate.projected and gate.of_class in classes)
    return max(filter(lead.is_limited_by, whole), key=_shortfall, default=None)


def _shortfall(gate: GateResult) -> int:
    return BEST_TO_WORST.index(gate.status)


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


def _current(figure: Shown) -> str:
    return f"Current system: {_lead(figure)}"


def _lead(figure: Shown) -> str:
    if not figure.is_defined:
        return "no result"
    return digits.spelled(Shown(figure.lead)) if not figure.counts else figure.lead


def _counts(figure: Shown) -> str:
    return figure.counts.replace("/", " of ")
