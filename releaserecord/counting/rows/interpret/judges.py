"""Names the models that a harness's log shows behind the outcome, a check or a measure."""

from releaserecord.counting.privacy import model_name
from releaserecord.counting.readers.loaded import Run
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.record.counted.evaluation import Evaluation


def logged_judge(run: Run, instructions: Instructions) -> str | None:
    """The models that graded the outcome, or a check that decides it."""
    of_checks = [run.judge_of(check.column or name) for name, check in instructions.deciding_checks.items()]
    return ", ".join(dict.fromkeys(model_name(judge) for judge in [run.judge, *of_checks] if judge)) or None


def with_judges(evaluation: Evaluation, run: Run) -> Evaluation:
    """The same evaluation, with the `judge` of each model-graded column filled in."""

    def logged(column: str | None) -> str | None:
        return model_name(run.judge_of(column or "")) or None

    checks = {name: one.but(judge=one.judge or logged(one.column)) for name, one in evaluation.checks.items()}
    measures = {name: one.but(judge=one.judge or logged(one.column)) for name, one in evaluation.measures.items()}
    return evaluation.but(checks=checks, measures=measures)
