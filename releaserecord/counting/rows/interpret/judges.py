"""Names the model behind a check or a measure, where a harness's log shows one and the bundle does not."""

from releaserecord.counting.privacy import model_name
from releaserecord.counting.readers.loaded import Run
from releaserecord.record.counted.evaluation import Evaluation


def with_judges(evaluation: Evaluation, run: Run) -> Evaluation:
    """The same evaluation, with the `judge` of each model-graded column filled in."""

    def logged(column: str | None) -> str | None:
        return model_name(run.judge_of(column or "")) or None

    checks = {name: one.but(judge=one.judge or logged(one.column)) for name, one in evaluation.checks.items()}
    measures = {name: one.but(judge=one.judge or logged(one.column)) for name, one in evaluation.measures.items()}
    return evaluation.but(checks=checks, measures=measures)
