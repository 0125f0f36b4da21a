"""What the evidence does not show. To add a caveat, write a function that words it, and give it a line in `CAVEATS`."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from releaserecord.record.assessment import Assessment
from releaserecord.record.record import Source
from releaserecord.report.assessed import AssessedEvaluation, assessed_evaluations
from releaserecord.report.caveats import baseline, held_out, queue


@dataclass(frozen=True)
class EvaluationCaveat:
    """Asked of each evaluation. `words` gives None where it does not apply."""

    weight: int
    words: Callable[[AssessedEvaluation], str | None]

    def lines(self, assessment: Assessment, sources: Sequence[Source]) -> list[str]:
        """Each sentence once. It names its evaluations unless it holds for all."""
        names_by_sentence: dict[str, list[str]] = defaultdict(list)
        for assessed in assessed_evaluations(assessment, sources):
            if sentence := self.words(assessed):
                names_by_sentence[sentence].append(assessed.name)
        lines = []
        for sentence, names in names_by_sentence.items():
            if len(names) == len(assessment.evaluations):
                lines.append(sentence)
            else:
                lines.append(f"{', '.join(names)}: {sentence}")
        return lines


@dataclass(frozen=True)
class RecordCaveat:
    """Asked once, of the whole assessment. `words` gives None where it does not apply."""

    weight: int
    words: Callable[[Assessment, Sequence[Source]], str | None]

    def lines(self, assessment: Assessment, sources: Sequence[Source]) -> list[str]:
        sentence = self.words(assessment, sources)
        return [sentence] if sentence else []


# The weight says how much a caveat could change a reader's mind. A crowded first page keeps only the heaviest.
CAVEATS: list[EvaluationCaveat | RecordCaveat] = [
    EvaluationCaveat(100, held_out.known_errors_left_out),
    EvaluationCaveat(100, held_out.known_errors_ineligible),
    EvaluationCaveat(90, held_out.counts_typed),
    EvaluationCaveat(90, held_out.no_ids),
    EvaluationCaveat(80, held_out.others_left_out),
    EvaluationCaveat(80, held_out.blank_rows),
    EvaluationCaveat(80, held_out.others_ineligible),
    EvaluationCaveat(70, held_out.not_real_traffic),
    EvaluationCaveat(70, held_out.declared_sample),
    EvaluationCaveat(70, held_out.missing_labels),
    RecordCaveat(60, queue.log_filtered),
    RecordCaveat(60, queue.evaluations_left_out),
    EvaluationCaveat(50, held_out.overlap_unchecked),
    EvaluationCaveat(40, held_out.groups),
    EvaluationCaveat(40, held_out.weighted_rows),
    EvaluationCaveat(30, baseline.typed_or_unpaired),
    EvaluationCaveat(30, baseline.borrowed_threshold),
    EvaluationCaveat(30, baseline.borrowed_cutoff),
    EvaluationCaveat(30, baseline.unmatched_requests),
    EvaluationCaveat(20, held_out.no_slices),
    RecordCaveat(20, queue.waits_not_read),
    RecordCaveat(20, queue.backlog_not_modelled),
]


def caveats_of(assessment: Assessment, sources: Sequence[Source]) -> list[str]:
    """The caveats that apply, heaviest first."""
    lines = []
    for caveat in sorted(CAVEATS, key=lambda caveat: -caveat.weight):
        lines += caveat.lines(assessment, sources)
    return lines
