"""What was tested, for page 1: which set, how many, how drawn, who labelled it, and how the system did."""

from dataclasses import dataclass, replace

from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.queue.sent import sent_in_test
from releaserecord.record.counted.evaluation import Sampling, Split
from releaserecord.record.counted.gate_sorts import RateLimit
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import labels
from releaserecord.report.words.comparison import against_current_system
from releaserecord.report.words.evaluation import OutcomeCount, portions, size_text
from releaserecord.report.words.gate_sorts.rates import rate_clause
from releaserecord.report.words.mapping import decided_text, quoted
from releaserecord.report.words.prose import Text, joined, line, sentence

_DRAWN: dict[Sampling, str] = {
    "random": "drawn at random",
    "curated": "picked by hand",
    "enriched": "with extra cases to catch added",
}
_SPLITS: dict[Split, str] = {
    "held_out": " and kept apart from development.",
    "production": " from fresh live traffic (a production sample).",
    "regression": ". These known cases (a regression suite) say nothing about other requests.",
}


@dataclass(frozen=True)
class WhatWasTested:
    """One evaluation."""

    name: str
    origin: list[Text]
    """Sentences on the set and its labels."""
    results: str
    """The rates that no gate gives. It may be empty."""
    comparison: Text | None
    portions: list[OutcomeCount]
    """Each request once. None is empty."""

    @property
    def paragraph(self) -> Text:
        return joined(" ", list(filter(None, [*self.origin, self.results])))


def describe_test(assessed: AssessedEvaluation) -> WhatWasTested:
    """Users' names are marked, so that a crowded page can cut them."""
    dataset = assessed.evaluation.dataset
    drawn = _DRAWN[dataset.sampling] + _SPLITS[dataset.split]
    which = line(f"{size_text(assessed)} from ", quoted(dataset.name), f", {drawn}")
    origin = [which, labels.labels_text(assessed), labels.opinions_text(assessed), decided_text(assessed)]
    return WhatWasTested(
        name=assessed.name,
        origin=[text for text in origin if text],
        results=_results(assessed),
        comparison=against_current_system(assessed),
        portions=[portion for portion in _portions(assessed) if portion.count],
    )


def _results(assessed: AssessedEvaluation) -> str:
    """The figure that leads, always with how much was answered. A share that a gate prints is not printed again."""
    gated = {gate.metric for gate in assessed.gates if not gate.where and isinstance(gate.sort, RateLimit)}
    lead, counts = assessed.lead, assessed.figures.counts
    clauses = []
    figure = lead.shown_in(assessed.figures)
    if figure.is_defined and not any(lead.is_limited_by(gate) for gate in assessed.gates if not gate.where):
        clauses.append(lead.clause(figure))
    if COVERAGE.name not in gated:
        clauses.append(rate_clause(COVERAGE, assessed.shown(COVERAGE)))
    elif clauses:
        clauses.append(f"it answered {counts.answered:,} of the {size_text(assessed)}")
    return sentence(", and ".join(clauses))


def _portions(assessed: AssessedEvaluation) -> list[OutcomeCount]:
    """Answers in a class that people then handle are set apart, so that the bar shows all of people's work."""
    right, wrong, unlabelled, unanswered = portions(assessed)
    classes = set(assessed.evaluation.sent_to_people or ())
    if (people := assessed.tally.by_people) and assessed.kind.is_graded:
        scored = people.counts.label_completion.labelled
        others = OutcomeCount("unlabelled", "not scored by people", people.counts.coverage.answered - scored)
        return [OutcomeCount("right", "scored by people", scored), others, unanswered]
    if assessed.evaluation.counts.audit or assessed.evaluation.counts.label_audit:
        return [*_audited_answers(assessed), unanswered]
    if not classes:
        return [right, wrong, unlabelled, unanswered]
    tally = assessed.tally
    sent = sent_in_test(SystemResults.of_release(assessed.evaluation)).k - unanswered.count
    sent_right = sum(tally.cells[name, name] for name in classes)
    sent_unlabelled = sum(tally.unlabelled[name] for name in classes)
    sent_wrong = sent - sent_right - sent_unlabelled
    mistaken = f" ({sent_wrong:,} wrongly)" if sent_wrong else ""
    return [
        OutcomeCount(right.style, "right with no person", right.count - sent_right),
        OutcomeCount(wrong.style, "wrong with no person", wrong.count - sent_wrong),
        OutcomeCount(unlabelled.style, "unlabelled with no person", unlabelled.count - sent_unlabelled),
        OutcomeCount("sent", f"passed on{mistaken}", sent),
        unanswered,
    ]


def _audited_answers(assessed: AssessedEvaluation) -> list[OutcomeCount]:
    """The answers as the headline's error rate divides them, which is not as the judge does."""
    counts, risk = assessed.figures.counts, assessed.figures.rate(RISK)
    if assessed.evaluation.sent_to_people:  # an audit does not say how many of each are wrong
        sent = sent_in_test(SystemResults.of_release(assessed.evaluation)).k - counts.escalated
        return [
            OutcomeCount("right", "answered with no person", counts.answered - sent),
            OutcomeCount("sent", "passed on", sent),
        ]
    if any(gate.reason is Reason.KNOWN_ERRORS and not gate.where for gate in assessed.gates):
        wrong = assessed.tally.known_wrong
        return [
            OutcomeCount("right", "not known to be wrong", counts.answered - wrong),
            OutcomeCount("wrong", "known to be wrong", wrong),
        ]
    if risk.range is None or not (risk.corrected or risk.sampled):
        right, wrong_by_judge, unlabelled, _ = portions(assessed)
        return [*(replace(one, name=f"{one.name}, says the judge") for one in (right, wrong_by_judge)), unlabelled]
    least, most = (round(share * counts.answered) for share in risk.range)
    estimated = " (estimated)" if risk.n < counts.answered else ""
    return [
        OutcomeCount("right", f"right{estimated}", counts.answered - most),
        OutcomeCount("wrong", f"wrong{estimated}", least),
        OutcomeCount("unlabelled", "not known", most - least),
    ]
