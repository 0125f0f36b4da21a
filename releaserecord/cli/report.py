"""Prints an assessment on the terminal."""

from collections.abc import Sequence

from releaserecord.cli import output
from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.standards import SystemStandards
from releaserecord.report.terminal.plain_text import GATE_COLUMNS, plain_report


def show(assessment: Assessment, sources: Sequence[Source], standards: SystemStandards | None) -> None:
    """The verdict, its reason and the next step, the gates, and then each section."""
    report = plain_report(assessment, sources, standards)
    output.line(f"{assessment.verdict.upper()}  {report.release}", output.COLOURS[assessment.verdict])
    output.paragraphs([report.finding, report.next_step])
    output.paragraphs(report.alerts, "! ")
    output.line()
    output.table(GATE_COLUMNS, report.gates, left=2)
    output.line()
    output.paragraphs(report.gate_notes)
    for section in report.sections:
        output.line()
        output.line(section.title, "reset")
        output.paragraphs(section.lines, "  - ")
