"""Caveats about an evaluation's test: how it was drawn and labelled, whether its run is whole, and how it was read."""

from releaserecord.record.counted.withheld import Shown
from releaserecord.record.figures.evaluation import SampleFit
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.words import digits
from releaserecord.report.words.digits import plural
from releaserecord.report.words.doubts import unused_sample_text
from releaserecord.report.words.grades import is_graded_by_a_sample

_SAMPLE_FITS: dict[SampleFit, str] = {
    "requests": "gives the error rates, which hold only if it was drawn at random",
    "answers": "does not stand for the unanswered requests, so it gives only the shares of right and wrong answers",
    "nothing": "is not used",
}


def counts_typed(assessed: AssessedEvaluation) -> str | None:
    if assessed.source("rows"):
        return None
    return "The counts were typed in, not counted from rows; repeats were not checked."


def no_ids(assessed: AssessedEvaluation) -> str | None:
    reading = assessed.evaluation.reading
    if assessed.source("rows") and reading and not reading.ids_checked:
        return "The rows have no ids, so repeats were not checked."
    return None


def blank_rows(assessed: AssessedEvaluation) -> str | None:
    reading = assessed.evaluation.reading
    if reading is None or reading.ids_checked or not reading.blank_rows:
        return None
    rows = plural(reading.blank_rows, "empty row was", "empty rows were")
    return f"{rows} skipped; with no ids, they could have been requests with no answer and no label."


def not_real_traffic(assessed: AssessedEvaluation) -> str | None:
    """The set is curated or enriched. A regression suite is named as such, and claims nothing about traffic."""
    dataset = assessed.evaluation.dataset
    if assessed.evaluation.is_regression:
        return None
    if dataset.sampling == "curated":
        return "The test set was picked by hand, not drawn from real traffic, which may behave differently."
    if dataset.prevalence is not None:
        positives = digits.share(dataset.prevalence)
        return (
            "Extra cases to catch were added to the test. "
            f"Figures for real traffic assume that {positives} of requests are such cases."
        )
    if dataset.sampling == "enriched":
        return "Extra cases to catch were added to the test, so more of its alarms are right than will be in use."
    return None


def declared_sample(assessed: AssessedEvaluation) -> str | None:
    """What the rows that were drawn for labelling can stand for."""
    sample = assessed.evaluation.counts.sample
    if sample is None:
        return None
    if unused := unused_sample_text(assessed.evaluation):
        return unused
    if assessed.evaluation.quality and assessed.evaluation.is_regression:
        return "The declared sample is not used, as a regression suite is judged on every case."
    if assessed.evaluation.quality:
        answers = plural(sample.coverage.answered, "answer")
        return f"The declared sample of {answers} gives the scores, which hold only if it was drawn at random."
    fit = _SAMPLE_FITS[assessed.figures.sample_stands_for or "nothing"]
    return f"The declared sample of {plural(sample.coverage.eligible, 'request')} {fit}."


def missing_labels(assessed: AssessedEvaluation) -> str | None:
    """With a declared sample, labels are missing by design, and `declared_sample` speaks instead."""
    missing, nouns = assessed.figures.counts.unlabelled, assessed.nouns
    if assessed.evaluation.counts.sample or is_graded_by_a_sample(assessed) or not missing:
        return None
    answers = plural(missing, f"{nouns.answer} has", f"{nouns.answers} have")
    if assessed.figures.label_gaps:
        return f"{answers} no label. They may be the hard cases."
    return f"{answers} no label, which the requirements allow for."


def unjudged_queries(assessed: AssessedEvaluation) -> str | None:
    """A TREC run has queries that its judgements lack."""
    reading = assessed.evaluation.reading
    if reading is None or not reading.unjudged_queries:
        return None
    queries = plural(reading.unjudged_queries, "query of the run has", "queries of the run have")
    return f"Another {queries} no judgements, and so no part in any figure; nothing shows how the rest were chosen."


def overlap_unchecked(assessed: AssessedEvaluation) -> str | None:
    """A threshold or cutoff was chosen on rows that were not given."""
    if assessed.source("development"):
        return None
    if assessed.evaluation.policy.threshold is not None:
        setting = "threshold"
    elif assessed.evaluation.cutoff:
        setting = "cutoff"
    else:
        return None
    return f"It was not checked whether the test reuses cases that tuned the {setting}; that would flatter it."


def groups(assessed: AssessedEvaluation) -> str | None:
    found = assessed.evaluation.counts.groups
    if found is None:
        return None
    return (
        f"The requests are repeats or turns in {plural(found.count, 'group')}; "
        "a rare, long, bad one may not have been drawn."
    )


def weighted_rows(assessed: AssessedEvaluation) -> str | None:
    reading = assessed.evaluation.reading
    if reading and reading.weighted:
        return "Rows stand for many requests each; their counts were made elsewhere."
    return None


def no_slices(assessed: AssessedEvaluation) -> str | None:
    if assessed.evaluation.no_slices:
        return f"Results are not split by kind of request: {assessed.evaluation.no_slices}"
    return None


def no_costs(assessed: AssessedEvaluation) -> str | None:
    if assessed.evaluation.no_costs:
        return f"No cost is put on a mistake: {assessed.evaluation.no_costs}"
    return None


def part_of_a_set(assessed: AssessedEvaluation) -> str | None:
    """Said also when the part was meant, as nothing shows how it was chosen."""
    reading = assessed.evaluation.reading
    if reading is None or reading.extent != "part":
        return None
    covered = "only a part of its data set"
    if reading.set_size:
        covered = f"{_size(assessed):,} of the set's {reading.set_size:,}"
    if assessed.evaluation.dataset.size is None:
        return f"The run covers {covered}; the rest may behave differently."
    return f"The run covers {covered}, as the bundle says was meant; the rest may behave differently."


def _size(assessed: AssessedEvaluation) -> int:
    """A data set holds a repeated request once."""
    if groups := assessed.evaluation.counts.groups:
        return groups.count
    return assessed.figures.counts.eligible + assessed.figures.counts.ineligible


def not_shown_whole(assessed: AssessedEvaluation) -> str | None:
    """The harness's file does not say how many requests were planned."""
    reading, size = assessed.evaluation.reading, assessed.evaluation.dataset.size
    if reading is None or reading.extent != "unknown":
        return None
    if size is None:
        return "The harness's file cannot show that the run is whole; it may have stopped early."
    return f"The harness's file cannot show that the run is whole; only the bundle says that {size:,} were meant."


def edited_scores(assessed: AssessedEvaluation) -> str | None:
    """The harness's log shows that scores were changed."""
    reading = assessed.evaluation.reading
    if reading is None or not reading.edited:
        return None
    return f"{plural(reading.edited, 'score was', 'scores were')} edited after the run."


def loose_match(assessed: AssessedEvaluation) -> str | None:
    """The bundle says `match: loose`."""
    if _option(assessed, "match") != "loose":
        return None
    return (
        "Answers were matched loosely: one that differs from its label only in letter case, a final stop, "
        "a thousands mark or a list's order counts as right."
    )


def subtotals_unchecked(assessed: AssessedEvaluation) -> str | None:
    """The bundle says `subtotals: none`."""
    if _option(assessed, "subtotals") != "none":
        return None
    return "The bundle says that no row is a subtotal, so a row that equals the sum of others was counted too."


def _option(assessed: AssessedEvaluation, key: str) -> Shown | None:
    reading = assessed.evaluation.reading
    if reading is None or reading.mapping is None:
        return None
    return reading.mapping.options.get(key)
