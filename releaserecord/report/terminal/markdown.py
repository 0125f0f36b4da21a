"""An assessment or a refusal as Markdown, for a job summary or a pull request."""

import re
from collections.abc import Iterable, Sequence

from releaserecord.problems import Refusal
from releaserecord.problems.todos import with_todos_gathered
from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.standards import SystemStandards
from releaserecord.report.terminal.plain_text import GATE_COLUMNS, plain_report
from releaserecord.text import printable

_ALIGNMENT = "| --- | --- | ---: | ---: | ---: | ---: |"
_MARKUP = re.compile(r"[\\`*_\[\]|~!$]")
_LINKED_BY_A_FORGE = re.compile(r"[@#]|:(?=//)|(?<=www)\.")


def markdown(assessment: Assessment, sources: Sequence[Source], standards: SystemStandards | None = None) -> str:
    """What `--verbose` shows, with users' text escaped."""
    report = plain_report(assessment, sources, standards)
    blocks = [f"## {assessment.verdict.capitalize()}: {_escaped(report.release)}", _escaped(report.finding)]
    blocks.append(_escaped(report.next_step))
    blocks += [f"> {_escaped(alert)}" for alert in report.alerts]
    blocks.append("\n".join([_row(GATE_COLUMNS), _ALIGNMENT, *map(_row, report.gates)]))
    blocks += map(_escaped, report.gate_notes)
    for section in report.sections:
        blocks += [f"### {_escaped(section.title)}", _bullets(section.lines)]
    return "\n\n".join(blocks)


def refusal_markdown(refusal: Refusal) -> str:
    """Each problem, with its help."""
    lines = []
    for problem, places in with_todos_gathered(refusal.problems):
        lines += [f"- {_escaped(problem.with_help)}", *(f"  - {_escaped(place)}" for place in places)]
    return "## Refused\n\n" + "\n".join(lines)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {_escaped(line)}" for line in lines)


def _escaped(text: str) -> str:
    """Mentions, references and addresses are broken up by a space of no width, or a forge would link them."""
    text = printable(text).replace("&", "&amp;").replace("<", "&lt;")
    text = _MARKUP.sub(r"\\\g<0>", text)
    return _LINKED_BY_A_FORGE.sub("\\g<0>\u200b", text)
