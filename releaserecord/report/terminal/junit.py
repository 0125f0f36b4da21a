"""An assessment or a refusal as JUnit XML, for a CI's view of tests."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

from releaserecord.problems import NotAuthentic, Refusal
from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment, Status, worst
from releaserecord.record.standards import SystemStandards
from releaserecord.report.words.gates import GateRow
from releaserecord.report.words.summary import summarise
from releaserecord.text import printable


@dataclass(frozen=True)
class _Case:
    group: str
    name: str
    result: Literal["failure", "error"] | None
    """None for a pass."""
    type: str
    message: str
    details: list[str]


def junit(assessment: Assessment, sources: Sequence[Source], standards: SystemStandards | None = None) -> str:
    """A test for each gate, and one for the queue. An unproven one fails, as a skipped test leaves a run green."""
    summary, release = summarise(assessment, sources, standards), assessment.bundle.release
    cases = list(map(_gate_case, summary.gates))
    if worst("pass", *(row.status for row in summary.gates)) != assessment.verdict:
        cases.append(_judged("release", "The verdict", assessment.verdict, summary.finding, summary.history))
    notes = [summary.finding, *summary.alerts, *summary.not_shown]
    return _xml(f"{release.system} {release.version}", cases, notes)


def stopped_junit(error: Refusal | NotAuthentic) -> str:
    """An error for each problem."""
    if isinstance(error, NotAuthentic):
        cases = [_Case("evidence", "Not authentic", "error", "not-authentic", str(error), [str(error)])]
    else:
        cases = [
            _Case("evidence", found.field or found.code, "error", found.code, found.message, [found.with_help])
            for found in error.problems
        ]
    return _xml("Refused", cases, ["Nothing was judged."])


def _gate_case(row: GateRow) -> _Case:
    """Its name holds no figure of this run, so that a CI can follow it from one run to the next."""
    bound = f"; at 95%, {row.bound}" if row.bound else ""
    coverage = f"; coverage {row.coverage}" if row.coverage else ""
    details = [f"Observed {row.observed}{bound}{coverage}.", row.note, *row.doubts]
    group = row.result.evaluation if row.result else "queue"
    return _judged(group, f"{row.title}: {row.limit}", row.status, row.plain.finding, details)


def _judged(group: str, name: str, status: Status, finding: str, details: list[str]) -> _Case:
    result: Literal["failure"] | None = None if status == "pass" else "failure"
    return _Case(group, name, result, status, f"{status.capitalize()}: {finding}", details)


def _xml(title: str, cases: list[_Case], notes: list[str]) -> str:
    """In ASCII, so that no terminal's encoding can spoil it."""
    results = Counter(case.result for case in cases)
    totals = {"tests": str(len(cases)), "failures": str(results["failure"]), "errors": str(results["error"])}
    root = ElementTree.Element("testsuites", {"name": "releaserecord", **totals})
    suite = ElementTree.SubElement(root, "testsuite", {"name": printable(title), **totals, "skipped": "0"})
    uses: Counter[tuple[str, str]] = Counter()
    for case in cases:
        group, name = printable(case.group), printable(case.name)
        uses[group, name] += 1
        if uses[group, name] > 1:  # a CI shows only one of the tests that share a name
            name += f" ({uses[group, name]})"
        _add_result(ElementTree.SubElement(suite, "testcase", classname=group, name=name), case)
    ElementTree.SubElement(suite, "system-out").text = _lines(notes)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "us-ascii").decode()}'


def _add_result(element: ElementTree.Element, case: _Case) -> None:
    if case.result:
        told = ElementTree.SubElement(element, case.result, type=case.type, message=printable(case.message))
        told.text = _lines([case.message, *case.details] if case.result == "failure" else case.details)
    else:
        ElementTree.SubElement(element, "system-out").text = _lines(case.details)


def _lines(texts: list[str]) -> str:
    return "\n".join(printable(text) for text in texts if text)
