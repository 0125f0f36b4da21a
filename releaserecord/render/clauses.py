"""Which clauses each part of a record supports. A record never shows compliance."""

from dataclasses import dataclass

from releaserecord.assess.results import Assessment


@dataclass(frozen=True)
class Clause:
    part: str
    ai_act: str
    nist: str
    iso: str
    present: bool


def clauses(assessment: Assessment) -> list[Clause]:
    bundle, release = assessment.bundle, assessment.bundle.release
    evaluations = bundle.evaluations.values()
    sliced, reviewed = any(evaluation.slices for evaluation in evaluations), bundle.review_queue is not None
    explained = any(gate.why for evaluation in evaluations for gate in evaluation.gates)
    return [
        Clause("System, version and purpose", "Annex IV 1(a)", "MAP 2.1", "A.6.2.7", True),
        Clause("Test data and labels", "Annex IV 2(g); Art. 10(3)", "MEASURE 2.1, 2.3", "A.7.4, A.7.5", True),
        Clause("Counts, ratios and intervals", "Annex IV 2(g), 3; Art. 15(3)", "MEASURE 2.3, 2.5", "A.6.2.4", True),
        Clause("Gates", "Art. 9(8)", "MEASURE 1.1", "A.6.2.2, A.6.2.4", True),
        Clause("Reasons for the gates", "Annex IV 4", "MEASURE 1.1", "A.6.2.2", explained),
        Clause("Slices", "Annex IV 3; Art. 13(3)(b)(v)", "MEASURE 2.11", "A.5.4", sliced),
        Clause("Costs", "Annex IV 2(b)", "MAP 3.2", "", True),
        Clause("Review queue", "Annex IV 2(e); Art. 14(4)", "MAP 3.5", "A.3.2", reviewed),
        Clause("Limitations and accepted risk", "Art. 9(5)", "MANAGE 1.1, 1.4", "A.6.2.5", bool(release.limitations)),
        Clause("Rollback", "Annex IV 9", "MANAGE 2.4", "A.6.2.6", release.rollback is not None),
        Clause("Dated signatures", "Annex IV 2(g)", "MEASURE 1.3", "A.3.2", True),
        Clause("Retention", "Art. 18(1)", "", "", release.retain_until is not None),
    ]
