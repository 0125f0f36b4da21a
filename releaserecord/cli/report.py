"""Prints an assessment on the terminal."""

from collections.abc import Sequence

from releaserecord.cli import output
from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.standards import SystemStandards
from releaserecord.report.terminal import screen
from releaserecord.report.terminal.plain_text import GATE_COLUMNS, PlainReport, plain_report

_SCREEN_WIDTH = 100


def show(
    assessment: Assessment,
    sources: Sequence[Source],
    standards: SystemStandards | None,
    *,
    verbose: bool = False,
    roles: Sequence[str] | None = None,
    then: Sequence[str] = (),
) -> None:
    """The verdict on one screen, or else in full.

    `roles` must sign the record. `then` are the command's own last lines, which are not wrapped, so can be pasted.
    """
    release = assessment.bundle.release
    output.line(f"{assessment.verdict.upper()}  {release.system} {release.version}", output.COLOURS[assessment.verdict])
    if verbose:
        _in_full(plain_report(assessment, sources, standards, roles))
    else:
        _in_brief(screen.one_screen(assessment, sources))
    if verbose and then:
        output.line()
    for text in then:
        output.line(text)
    if not verbose:
        output.line("`check` with --verbose prints the rest: every figure, people's work and caveats.")


def _in_brief(report: screen.Screen) -> None:
    output.paragraphs([report.finding], widest=_SCREEN_WIDTH)
    output.line()
    output.table(screen.COLUMNS, report.gates, left=2, widest=_SCREEN_WIDTH)
    output.paragraphs([report.other_gates], widest=_SCREEN_WIDTH)
    output.line()
    output.paragraphs(report.in_the_way, "- ", _SCREEN_WIDTH)
    output.paragraphs(report.qualifications, "! ", _SCREEN_WIDTH)
    if report.in_the_way or report.qualifications:
        output.line()
    if report.next_step:
        output.paragraphs([f"Next: {report.next_step}"], widest=_SCREEN_WIDTH)


def _in_full(report: PlainReport) -> None:
    output.paragraphs([report.finding, report.next_step])
    output.paragraphs(report.alerts, "! ")
    output.line()
    output.table(GATE_COLUMNS, report.gates, left=2)
    output.line()
    output.paragraphs(report.gate_notes)
    for section in report.sections:
        output.line()
        output.line(section.title, output.BOLD)
        output.paragraphs(section.lines, "  - ")
