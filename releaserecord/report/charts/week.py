"""The chart of a modelled week of the review queue."""

from releaserecord.record.assessment import Hour
from releaserecord.record.queue import DAYS
from releaserecord.report.assessed import AssessedQueue
from releaserecord.report.blocks import Block, Figure
from releaserecord.report.charts.drawing import BAND, INK, MAIN, MUTED, XY, Chart, Panel, round_top
from releaserecord.report.queue import HOURS_IN_WEEK


def week_figure(queue: AssessedQueue) -> list[Block]:
    """Arrivals, staff and waits by the hour. Nothing, where the model has no week."""
    model = queue.model
    if not model.week:
        return []
    chart = Chart("Arrivals, staff and waiting over the week", height=0)
    _arrivals_panel(chart, model.week)
    lowest = _staff_panel(chart, model.week, model.handling_time)
    if any(hour.wait is not None for hour in model.week):
        lowest = _waits_panel(chart, model.week, queue.plan.wait_target.within)
    _name_days(lowest)
    chart.height = int(lowest.bottom) + 22

    caption = f"Modelled: a week in {queue.plan.timezone} time, at the share of escalations seen in the test."
    if model.backlog_growth_per_hour is not None:
        caption += " No waits are drawn, because they grow without end."
    return [Figure(chart, caption)]


def _steps(values: list[float]) -> list[XY]:
    points = []
    for hour, value in enumerate(values):
        points += [XY(hour, value), XY(hour + 1, value)]
    return points


def _area(values: list[float]) -> list[XY]:
    return [XY(0, 0), *_steps(values), XY(HOURS_IN_WEEK, 0)]


def _panel(chart: Chart, top: int, bottom: int, highest: float) -> Panel:
    return Panel(chart, top, bottom, XY(HOURS_IN_WEEK, round_top(highest, 2)))


def _arrivals_panel(chart: Chart, week: list[Hour]) -> Panel:
    arrivals = [hour.arrivals for hour in week]
    panel = _panel(chart, 26, 76, max(arrivals))
    panel.path(_area(arrivals), fill=BAND)
    panel.grid("Escalations arriving per hour", 2)
    panel.path(_steps(arrivals), MAIN, width=0.8)
    return panel


def _staff_panel(chart: Chart, week: list[Hour], handling_time: float) -> Panel:
    staff = [hour.reviewers for hour in week]
    work = [hour.arrivals * handling_time / 3600 for hour in week]
    panel = _panel(chart, 114, 174, 1.1 * max(staff + work))
    panel.path(_area(work), fill=BAND)
    panel.grid("Reviewers at work (line), and those that the work needs (shaded)", 2)
    panel.path(_steps(staff), INK, width=1.3)
    return panel


def _waits_panel(chart: Chart, week: list[Hour], target: float) -> Panel:
    waits = [hour.wait or 0.0 for hour in week]
    longest = max(*waits, target)
    if longest > 3 * 3600:
        seconds, unit = 3600, "hours"
    else:
        seconds, unit = 60, "minutes"
    panel = _panel(chart, 212, 272, 1.05 * longest / seconds)
    panel.grid(f"Mean wait in {unit}, by hour of arrival (dashed: the target)", 2)
    panel.path(_area([wait / seconds for wait in waits]), fill=MAIN)
    panel.limit(XY(0, target / seconds), XY(HOURS_IN_WEEK, target / seconds))
    return panel


def _name_days(panel: Panel) -> None:
    for index, day in enumerate(DAYS):
        noon, midnight = 24 * index + 12, 24 * index + 24
        panel.label(XY(noon, 0), day.capitalize(), XY(0, 15), "middle")
        panel.path([XY(midnight, 0), XY(midnight, -0.08 * panel.most.y)], MUTED, width=0.7)
