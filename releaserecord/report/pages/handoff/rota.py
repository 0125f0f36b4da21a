"""The staff needed and planned next week."""

from collections.abc import Iterator
from itertools import groupby

from releaserecord.record.counted.queue import DAYS
from releaserecord.record.figures.forecast import Forecast, PlannedHour
from releaserecord.report.charts.week import forecast_figure
from releaserecord.report.layout.blocks import Block, Cell, Column, Fact, Facts, Heading, Paragraph, Row, Table, row
from releaserecord.report.layout.document import Layout
from releaserecord.report.layout.pieces import whole
from releaserecord.report.pages.handoff.page import HandoffPage
from releaserecord.report.words.forecast import shrinkage_text
from releaserecord.report.words.prose import bold, stacked
from releaserecord.report.words.queue import staff_lines

_SHORT = "#f8dcd8"


def staffing(page: HandoffPage, layout: Layout) -> Iterator[Block]:
    """A table by day and hour, how it was worked out, and the same week as a chart."""
    forecast, plan, log = page.forecast, page.queue.plan, page.handoff.log
    key = f"Reviewers needed / planned, in {plan.timezone} time. An hour that is short is shaded, and marked with “!”."
    columns = [Column("Hours", 16, names_row=True), *(Column(day.capitalize()) for day in DAYS)]
    method = (
        "Needed is the fewest who meet the wait target in that hour taken alone, by the Erlang C formula. "
        "The backlog is spread over the week's shifts, and work that can wait for a shift is counted in that shift. "
        f"{shrinkage_text(forecast)} A short hour also delays the next ones, which the table does not show."
    )
    yield whole(
        Heading(2, "Staff for next week"),
        Paragraph(key),
        Table(columns, list(_rows(forecast)), "dense rota"),
        Paragraph(method, "quiet"),
    )
    facts = [
        Fact("Planned", stacked(*staff_lines(plan))),
        Fact("Modelled in the record", f"{page.queue.within_target} of reviews start within the target, at its load"),
    ]
    if log and log.matured:
        facts.append(Fact("Measured in this log", f"{log.met:,} of {log.matured:,} were started within the target"))
    yield whole(Heading(3, "The week at a glance"), forecast_figure(forecast, plan.timezone), Facts(facts, "dense"))


def _rows(forecast: Forecast) -> Iterator[Row]:
    """Neighbouring hours that read the same on every day share a row."""

    def cells(hour_of_day: int) -> list[Cell]:
        return [_cell(hour) for hour in forecast.week[hour_of_day::24]]

    for same, group in groupby(range(24), cells):
        hours = list(group)
        yield row(f"{hours[0]:02}:00–{hours[-1] + 1:02}:00", *same)
    totals = [_total(forecast.week[start : start + 24]) for start in range(0, len(forecast.week), 24)]
    yield row("Staff-hours", *totals, style="chosen")


def _cell(hour: PlannedHour) -> Cell:
    if not hour.needed and not hour.planned:
        return Cell("–", "quiet")
    figures = f"{hour.needed:,} / {round(hour.planned, 1):,g}"
    if hour.shortfall:
        return Cell(bold(f"! {figures}"), "fail", _SHORT)
    return Cell(figures)


def _total(day: list[PlannedHour]) -> str:
    return f"{sum(hour.needed for hour in day):,} / {sum(hour.planned for hour in day):,.0f}"
