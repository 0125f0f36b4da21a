"""What an evaluation's mistakes and escalations cost."""

from collections.abc import Iterator

from releaserecord.record.counted.evaluation import Costs, Evaluation
from releaserecord.record.figures.evaluation import Cost, EvaluationFigures
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.layout.blocks import Block, Column, Heading, Paragraph, Table, row
from releaserecord.report.layout.pieces import MOST_ROWS, whole
from releaserecord.report.words import digits
from releaserecord.report.words.evaluation import break_even_text
from releaserecord.report.words.prose import Text, class_name, cut, line, named, sentences, small

_POLICIES = {
    "always_no": "Never an alarm",
    "majority": "Always the commonest class",
    "escalate_all": "Escalate everything",
}


def costs(assessed: AssessedEvaluation) -> Iterator[Block]:
    """The declared prices, and this release beside the simple alternatives."""
    prices, cost = assessed.evaluation.costs, assessed.figures.cost
    if prices and prices.escalation is not None and assessed.kind.is_graded:
        price = f"an escalation costs {digits.exact(prices.escalation)}. No cost is put on a poor answer."
        yield whole(Heading(3, "Costs"), Paragraph(line("As declared, in ", named(prices.unit), ": ", price)))
    if prices is None or cost is None:
        return
    terms = sentences(_prices(assessed.evaluation, prices), *_provisos(assessed, cost))
    declared = line("As declared, in ", named(prices.unit), ": ", terms)
    break_even = [Paragraph(break_even_text(assessed, even)) for even in cost.break_even[:MOST_ROWS]]
    yield whole(Heading(3, "Costs"), Paragraph(declared), _policies(assessed.figures, cost), *break_even)


def _prices(evaluation: Evaluation, declared: Costs) -> str:
    wrong_answer = "any other wrong answer" if evaluation.positive_class else "a wrong answer"
    prices = {
        "a missed case": declared.false_negative,
        "a false alarm": declared.false_positive,
        wrong_answer: declared.wrong_answer,
        "an escalation": declared.escalation,
    }
    return ", ".join(f"{what} costs {digits.exact(price)}" for what, price in prices.items() if price is not None) + "."


def _provisos(assessed: AssessedEvaluation, cost: Cost) -> Iterator[str]:
    if assessed.figures.counts.unlabelled:
        yield "An unlabelled answer costs from nothing to the dearest mistake that it could be."
    if cost.projected:
        yield "The figures below are projections to real traffic."
    elif assessed.evaluation.dataset.sampling == "enriched":
        yield "The figures below are for the test set, with its extra cases to catch, and not for real traffic."


def _policies(figures: EvaluationFigures, cost: Cost) -> Table:
    bound = small(f"at most {digits.amount(cost.bound, digits.UP)} at 95% confidence")
    rows = [row(line("This release ", bound), digits.amounts(cost.per_request), style="chosen")]
    for policy, amounts in cost.baselines.items():
        if policy == "always_no" and figures.constants[policy].predicts == figures.constants["majority"].predicts:
            continue
        title: Text = _POLICIES[policy]
        if constant := figures.constants.get(policy):
            title = line(title, " ", small(cut(class_name(constant.predicts), 60)))
        rows.append(row(title, digits.amounts(amounts)))
    return Table([Column("Policy", names_row=True), Column("Cost per request", 25)], rows, "dense", frame="")
