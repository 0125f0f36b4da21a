"""The ROC curve: the share of real cases caught against the share of the others that raise a false alarm."""

from releaserecord.record.counted.gate_sorts import RateLimit
from releaserecord.record.counted.score_order import ScoreOrder
from releaserecord.record.metrics.of_a_class import FALSE_POSITIVE_RATE, RECALL
from releaserecord.report.assessed import AssessedEvaluation
from releaserecord.report.charts.drawing import ALERT, GRID, INK, LEFT, MAIN, MUTED, RIGHT, XY, Chart, Dot, Label, Panel
from releaserecord.report.words import digits

_LEGEND = 272


def roc_chart(assessed: AssessedEvaluation, order: ScoreOrder, before: ScoreOrder | None, description: str) -> Chart:
    """With the limits on each axis, this release's own point, and the baseline's curve. `order` must have a curve."""
    panel = Panel(Chart(description, 280), top=26, bottom=216, most=XY(1, 1))
    panel.grid("Recall: the share of real cases caught", 4, 100, "%")
    for percent in range(0, 101, 20):
        panel.label(XY(percent / 100, 0), f"{percent}%", XY(0, 15), "end" if percent == 100 else "middle")
    across = "False positive rate: the share of the other cases that raise an alarm"
    panel.label(XY(0.5, 0), across, XY(0, 34), "middle", INK)
    panel.path([XY(0, 0), XY(1, 1)], GRID, width=1.2)
    panel.label(XY(0.5, 0.5), "guessing", XY(6, 12))
    _draw_limits(panel, assessed)
    if before:
        panel.path(_shares(before), MUTED, dash="2 3")
    panel.path(_shares(order), MAIN, width=2)
    _draw_this_release(panel, assessed)
    return panel.chart


def _shares(order: ScoreOrder) -> list[XY]:
    return [XY(point.negatives / order.negatives, point.positives / order.positives) for point in order.curve]


def _draw_limits(panel: Panel, assessed: AssessedEvaluation) -> None:
    names = []
    for gate in assessed.gates:
        is_overall = not gate.where and gate.of_class == assessed.evaluation.positive_class
        if not is_overall or not isinstance(gate.sort, RateLimit):
            continue
        if gate.definition is RECALL:
            panel.limit(XY(0, gate.limit), XY(1, gate.limit))
            names.append(f"at least {digits.share(gate.limit)} caught")
        if gate.definition is FALSE_POSITIVE_RATE:
            panel.limit(XY(gate.limit, 0), XY(gate.limit, 1))
            names.append(f"at most {digits.share(gate.limit)} false alarms")
    if names:
        panel.chart.labels.append(Label(XY(RIGHT, _LEGEND), f"dashed: {', '.join(names[:2])}", "end", ALERT))


def _draw_this_release(panel: Panel, assessed: AssessedEvaluation) -> None:
    false_alarms, caught = (assessed.figures.rate(metric).value for metric in (FALSE_POSITIVE_RATE, RECALL))
    if false_alarms is None or caught is None:
        return
    cutoff = assessed.evaluation.cutoff
    panel.dot(XY(false_alarms, caught), 5.5, INK)
    name = f"this release, at its cutoff of {cutoff.at_least:g}" if cutoff else "this release"
    panel.chart.dots.append(Dot(XY(LEFT, _LEGEND - 4), 4, INK, INK))
    panel.chart.labels.append(Label(XY(LEFT + 9, _LEGEND), name, "start", INK))
