"""The charts of a week of the review queue."""

from releaserecord.record.counted.queue import DAYS
from releaserecord.record.figures.assessment import Hour
from releaserecord.record.figures.forecast import Advice, Forecast
from releaserecord.report.assessed import ModelledQueue
from releaserecord.report.charts.drawing import BAND, GRID, INK, MAIN, MUTED, XY, Chart, Panel, round_top
from releaserecord.report.layout.blocks import Block, Figure
from releaserecord.report.words.rota import day_names
from releaserecord.stats.week import HOURS_IN_WEEK

_SHORT = "#e59a92"


def week_figure(queue: ModelledQueue) -> list[Block]:
    """Arrivals, staff and waits by the hour. Nothing, where the model has no week."""
    model = queue.model
    if not model.week:
        return []
    chart = Chart("Arrivals, staff and waiting over the week", height=0)
    _arrivals_panel(chart, [hour.arrivals for hour in model.week])
    lowest = _staff_panel(chart, model.week, queue.plan.capacity.rota_time(model.handling_time))
    if any(hour.wait is not None for hour in model.week):
        lowest = _waits_panel(chart, model.week, queue.plan.wait_target.within)
    _name_days_and_hours(lowest, [day.capitalize() for day in DAYS])

    caption = f"Modelled: a week in {queue.plan.timezone} time, at the share of escalations seen in the test."
    if model.backlog_growth_per_hour is not None:
        caption += " No waits are drawn, because they grow without end."
    return [Figure(chart, caption)]


def forecast_figure(forecast: Forecast, advice: Advice) -> Block:
    """Arrivals, and the staff advised and planned, by the hour."""
    chart = Chart("Arrivals, and staff advised and planned, over the week", height=0)
    _arrivals_panel(chart, [hour.arrivals for hour in forecast.week])
    advised = advice.rota.by_hour()
    planned = [hour.planned for hour in forecast.week]
    panel = _panel(chart, 114, 184, 1.1 * max(advised + planned))
    panel.path(_area(advised), fill=_SHORT)
    panel.path(_area(planned), fill=BAND)
    panel.grid("Reviewers planned (line), and those to add (red)", 2)
    panel.path(_steps(planned), INK, width=1.3)
    _name_days_and_hours(panel, day_names(advice))
    return Figure(chart, f"Forecast: next week, in {advice.timezone} time.")


def _steps(values: list[float]) -> list[XY]:
    points = []
    for hour, value in enumerate(values):
        points += [XY(hour, value), XY(hour + 1, value)]
    return points


def _area(values: list[float]) -> list[XY]:
    return [XY(0, 0), *_steps(values), XY(HOURS_IN_WEEK, 0)]


def _panel(chart: Chart, top: int, bottom: int, highest: float) -> Panel:
    panel = Panel(chart, top, bottom, XY(HOURS_IN_WEEK, round_top(highest, 2)))
    for midnight in range(0, HOURS_IN_WEEK + 1, 24):
        panel.path([XY(midnight, 0), XY(midnight, panel.most.y)], GRID, width=0.7)
    return panel


def _arrivals_panel(chart: Chart, arrivals: list[float]) -> Panel:
    panel = _panel(chart, 26, 76, max(arrivals))
    panel.path(_area(arrivals), fill=BAND)
    panel.grid("Requests arriving per hour", 2)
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


def _name_days_and_hours(panel: Panel, days: list[str]) -> None:
    """Labels the lowest panel, and ends the chart below it."""
    for hour in range(0, HOURS_IN_WEEK, 6):
        panel.path([XY(hour, 0), XY(hour, -0.06 * panel.most.y)], MUTED, width=0.7)
        panel.label(XY(hour, 0), f"{hour % 24:02}", XY(0, 15), "middle")
    for index, day in enumerate(days):
        panel.label(XY(24 * index + 12, 0), day, XY(0, 29), "middle", INK)
    panel.chart.height = int(panel.bottom) + 35
