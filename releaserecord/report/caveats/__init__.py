"""What the evidence does not show. To add a caveat, write a function that words it, and give it a line in `CAVEATS`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.report.assessed import AssessedEvaluation, assessed_evaluations
from releaserecord.report.caveats import baseline, held_out, left_out, waits
from releaserecord.report.words.classes import unseen_classes_text
from releaserecord.report.words.prose import Text

QUALIFIES_THE_RESULT = 60
"""A caveat of this weight or more goes wherever the verdict does."""
NEVER_LEFT_OFF = 95
"""One of this weight or more stays on page 1, however crowded that is."""
_GRAVE = 120
_MOST_KEPT = 3
"""Of one sort, so that page 1 has room for every sort."""
_LONG_NAMES = 60


@dataclass(frozen=True)
class Point:
    """Something that could change a reader's mind. The weight says how much."""

    text: Text
    weight: int
    is_kept: bool = False
    """Whether page 1 must have it."""
    size: int = 0

    @property
    def is_grave(self) -> bool:
        """Whether it tells of something that went against this very system. Page 1 then warns of it."""
        return self.weight >= _GRAVE


def weighed(texts: Iterable[Text], weight: int, then: int | None = None, is_kept: bool = False) -> list[Point]:
    """Points of one sort. Those after the first two weigh `then`, so that one sort does not fill page 1."""
    is_kept = is_kept or weight >= NEVER_LEFT_OFF
    return [
        Point(text, then if then is not None and place >= 2 else weight, is_kept and place < _MOST_KEPT)
        for place, text in enumerate(texts)
    ]


@dataclass(frozen=True)
class EvaluationCaveat:
    """Asked of each evaluation. `words` gives None where it does not apply."""

    weight: int
    words: Callable[[AssessedEvaluation], str | None]
    size: Callable[[AssessedEvaluation], int] | None = None
    """Among caveats of one weight, the largest comes first."""
    is_kept: bool = False
    """Whether page 1 must have it, though it is light."""

    def points(self, assessment: Assessment, sources: Sequence[Source]) -> list[Point]:
        """Each sentence once. It names its evaluations unless it holds for all."""
        by_sentence: dict[str, list[AssessedEvaluation]] = defaultdict(list)
        for assessed in assessed_evaluations(assessment, sources):
            if sentence := self.words(assessed):
                by_sentence[sentence].append(assessed)
        sizes = {}
        for sentence, evaluations in by_sentence.items():
            text = sentence
            if len(evaluations) < len(assessment.evaluations):
                text = _with_names(sentence, evaluations)
            sizes[text] = self.size(evaluations[0]) if self.size else 0
        largest_first = sorted(sizes, key=lambda text: -sizes[text])
        points = weighed(largest_first, self.weight, is_kept=self.is_kept)
        return [replace(point, size=sizes[str(point.text)]) for point in points]


def _with_names(sentence: str, evaluations: list[AssessedEvaluation]) -> str:
    """Long names go last, as a crowded page cuts the end of a line."""
    names = ", ".join(f"“{assessed.name}”" for assessed in evaluations)
    if len(names) > _LONG_NAMES:
        return f"{sentence} This is so in {names}."
    return f"{names}: {sentence}"


@dataclass(frozen=True)
class RecordCaveat:
    """Asked once, of the whole assessment. `words` gives None where it does not apply."""

    weight: int
    words: Callable[[Assessment, Sequence[Source]], str | None]

    def points(self, assessment: Assessment, sources: Sequence[Source]) -> list[Point]:
        sentence = self.words(assessment, sources)
        return weighed([sentence] if sentence else [], self.weight)


CAVEATS: list[EvaluationCaveat | RecordCaveat] = [
    EvaluationCaveat(100, left_out.known_errors, size=left_out.wrong_by_where),
    EvaluationCaveat(100, left_out.known_errors_ineligible, size=left_out.wrong_by_eligibility),
    EvaluationCaveat(95, held_out.edited_scores),
    EvaluationCaveat(95, held_out.part_of_a_set),
    EvaluationCaveat(95, held_out.unjudged_queries),
    EvaluationCaveat(95, baseline.unchanged),
    EvaluationCaveat(90, held_out.not_shown_whole),
    EvaluationCaveat(90, held_out.counts_typed),
    EvaluationCaveat(90, held_out.no_ids),
    EvaluationCaveat(80, left_out.other_rows),
    EvaluationCaveat(80, left_out.another_run),
    EvaluationCaveat(80, held_out.blank_rows),
    EvaluationCaveat(80, left_out.others_ineligible),
    EvaluationCaveat(80, unseen_classes_text),
    EvaluationCaveat(70, held_out.loose_match),
    EvaluationCaveat(70, held_out.not_real_traffic),
    EvaluationCaveat(70, held_out.declared_sample),
    EvaluationCaveat(70, held_out.missing_labels),
    RecordCaveat(60, waits.log_filtered),
    RecordCaveat(60, waits.evaluations_left_out),
    EvaluationCaveat(50, held_out.subtotals_unchecked),
    EvaluationCaveat(50, held_out.overlap_unchecked),
    EvaluationCaveat(40, held_out.groups),
    EvaluationCaveat(40, held_out.weighted_rows),
    EvaluationCaveat(30, baseline.typed_or_unpaired),
    EvaluationCaveat(30, baseline.borrowed_threshold),
    EvaluationCaveat(30, baseline.borrowed_cutoff),
    EvaluationCaveat(30, baseline.unmatched_requests),
    EvaluationCaveat(20, held_out.no_slices, is_kept=True),
    EvaluationCaveat(20, held_out.no_costs, is_kept=True),
    RecordCaveat(20, waits.waits_not_read),
    RecordCaveat(20, waits.backlog_not_modelled),
]


def caveat_points(assessment: Assessment, sources: Sequence[Source], least_weight: int = 0) -> list[Point]:
    """The caveats that apply, heaviest first."""
    points = []
    for caveat in CAVEATS:
        if caveat.weight >= least_weight:
            points += caveat.points(assessment, sources)
    return sorted(points, key=lambda point: (-point.weight, -point.size))


def caveats_of(assessment: Assessment, sources: Sequence[Source], least_weight: int = 0) -> list[str]:
    """Their words alone."""
    return [str(point.text) for point in caveat_points(assessment, sources, least_weight)]
