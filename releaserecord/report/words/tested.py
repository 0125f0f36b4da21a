"""What was tested: which set, how many, how drawn, who labelled it, and how its requests divide."""

from dataclasses import dataclass, replace

from releaserecord.assess.figures.system import SystemResults
from releaserecord.assess.queue.sent import sent_in_test
from releaserecord.record.counted.evaluation import Sampling, Split
from releaserecord.record.figures.reasons import Reason
from releaserecord.record.metrics.overall import RISK
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import labels
from releaserecord.report.words.evaluation import OutcomeCount, portions, size_text
from releaserecord.report.words.mapping import decided_text, quoted
from releaserecord.report.words.prose import Text, line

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

    in_brief: Text
    """For page 1: its name, its size and how it was drawn."""
    origin: list[Text]
    """Sentences on the set and its labels."""
    portions: list[OutcomeCount]
    """Each request once. None is empty."""


def describe_test(assessed: AssessedEvaluation) -> WhatWasTested:
    """Users' names are marked, so that a crowded page can cut them."""
    dataset, size = assessed.evaluation.dataset, size_text(assessed)
    drawn = _DRAWN[dataset.sampling]
    which = line(f"{size} from ", quoted(dataset.name), f", {drawn}{_SPLITS[dataset.split]}")
    origin = [which, labels.labels_text(assessed), labels.opinions_text(assessed), decided_text(assessed)]
    if assessed.evaluation.is_regression:
        drawn = "known beforehand, which say nothing about others"
    elif dataset.split == "production":
        drawn += " from live traffic"
    return WhatWasTested(
        in_brief=line(quoted(dataset.name), f", {size} {drawn}"),
        origin=[text for text in origin if text],
        portions=[portion for portion in _portions(assessed) if portion.count],
    )


def _portions(assessed: AssessedEvaluation) -> list[OutcomeCount]:
    """Answers in a class that people then handle are set apart, so that these show all of people's work."""
    right, wrong, unlabelled, unanswered = portions(assessed)
    classes = set(assessed.evaluation.sent_to_people or ())
    if (people := assessed.tally.by_people) and assessed.kind.is_graded:
        scored = people.counts.label_completion.labelled
        others = OutcomeCount("not scored by people", people.counts.coverage.answered - scored)
        return [OutcomeCount("scored by people", scored), others, unanswered]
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
        OutcomeCount("right with no person", right.count - sent_right),
        OutcomeCount("wrong with no person", wrong.count - sent_wrong),
        OutcomeCount("unlabelled with no person", unlabelled.count - sent_unlabelled),
        OutcomeCount(f"passed on{mistaken}", sent),
        unanswered,
    ]


def _audited_answers(assessed: AssessedEvaluation) -> list[OutcomeCount]:
    """The answers as the headline's error rate divides them, which is not as the judge does."""
    counts, risk = assessed.figures.counts, assessed.figures.rate(RISK)
    if assessed.evaluation.sent_to_people:  # an audit does not say how many of each are wrong
        sent = sent_in_test(SystemResults.of_release(assessed.evaluation)).k - counts.escalated
        return [
            OutcomeCount("answered with no person", counts.answered - sent),
            OutcomeCount("passed on", sent),
        ]
    if any(gate.reason is Reason.KNOWN_ERRORS and not gate.where for gate in assessed.gates):
        wrong = assessed.tally.known_wrong
        return [
            OutcomeCount("not known to be wrong", counts.answered - wrong),
            OutcomeCount("known to be wrong", wrong),
        ]
    if risk.range is None or not (risk.corrected or risk.sampled):
        right, wrong_by_judge, unlabelled, _ = portions(assessed)
        return [*(replace(one, name=f"{one.name}, says the judge") for one in (right, wrong_by_judge)), unlabelled]
    least, most = (round(share * counts.answered) for share in risk.range)
    estimated = " (estimated)" if risk.n < counts.answered else ""
    return [
        OutcomeCount(f"right{estimated}", counts.answered - most),
        OutcomeCount(f"wrong{estimated}", least),
        OutcomeCount("not known", most - least),
    ]
