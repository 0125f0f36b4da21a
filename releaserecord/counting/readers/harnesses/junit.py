"""JUnit XML, as pytest, Surefire, Jest and most other test runners write it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.parsers import expat

from releaserecord.counting.files import open_text, refusal, suffix_of
from releaserecord.counting.readers.harnesses.harness import Totals, run_by_totals, whole_number
from releaserecord.counting.readers.loaded import Run
from releaserecord.counting.readers.reader import Job, MappingRow, Reader
from releaserecord.problems import Problem, quoted

_PIECE = 1 << 20
_MARKUP = re.compile(r"\s*<(\?xml|testsuites?\b|!doctype|html\b)", re.IGNORECASE)
_SUITES = ("testsuites", "testsuite")
_MARKS = {
    "failure": "wrong",
    "error": "errored",
    "skipped": "unlabelled",
    "flakyFailure": "flaky",
    "flakyError": "errored",
    "rerunFailure": "wrong",
    "rerunError": "errored",
}
"""An element inside a case, and the outcome that it gives. Surefire writes the last four for other attempts."""
_STATUSES = {"fail": "wrong", "failed": "wrong"} | dict.fromkeys(("notrun", "disabled", "skipped"), "unlabelled")
"""Some runners say so only in a case's `status`."""
_PRECEDENCE = ("wrong", "errored", "flaky", "unlabelled")
_SAVE_AS_ROWS = "have the tool write JUnit XML, or save its results as CSV or JSON, with a row for each request"

Attributes = dict[str, str]


@dataclass(slots=True)
class _Case:
    """One `testcase` element."""

    line: int
    columns: dict[str, str]
    outcomes: list[str]
    """What its marks say. A case that passed has none."""

    @property
    def name(self) -> str:
        """Its class and its name. Without a class, its suite serves."""
        return "::".join(filter(None, (self.columns["classname"] or self.columns["suite"], self.columns["name"])))


@dataclass
class _Suite:
    """A `testsuite` or `testsuites` element. The counts include those of the suites within it."""

    attributes: Attributes
    is_pytest: bool
    cases: list[_Case] = field(default_factory=list)
    found: Counter[str] = field(default_factory=Counter)
    """`cases`, the `faults` that are marked in them, and how many of those are of other `attempts`."""

    def declared(self, name: str) -> int | None:
        return whole_number(self.attributes.get(name, "").strip())


class _Report:
    """Takes in a report's elements as the parser meets them. Their text, which is most of a file, is never kept."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.tests: list[_Case] = []
        """Those of the suites that have ended."""
        self.unfinished: Problem | None = None
        self.shows_its_size = True
        self._suites: list[_Suite] = []
        self._case: _Case | None = None
        self.parser = expat.ParserCreate()
        self.parser.StartDoctypeDeclHandler = self._doctype
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end

    def _doctype(self, name: str, system_id: str | None, public_id: str | None, has_declarations: int) -> None:
        """Only its own declarations could make a file grow, as expat fetches nothing that a file refers to."""
        if has_declarations:
            message = f"{self.path.name} is XML with declarations in its DOCTYPE, which no test report has"
            raise refusal("unsupported-log", self.path, message, _SAVE_AS_ROWS)

    def _start(self, tag: str, attributes: Attributes) -> None:
        if self._case and tag in (*_SUITES, "testcase"):
            message = f"line {self.parser.CurrentLineNumber} has a `{tag}` inside a `testcase`"
            raise refusal("unsupported-log", self.path, message, _SAVE_AS_ROWS)
        if tag in _SUITES:
            is_pytest = attributes.get("name") in ("pytest", "pytest tests")
            self._suites.append(_Suite(attributes, is_pytest or any(suite.is_pytest for suite in self._suites[-1:])))
        elif not self._suites:
            message = f"{self.path.name} is XML or HTML, but no JUnit report: its outer element is {quoted([tag])}"
            raise refusal("unsupported-log", self.path, message, _SAVE_AS_ROWS)
        elif tag == "testcase":
            self._start_case(attributes)
        elif self._case:
            self._inside(self._case, tag, attributes)
        elif tag in ("error", "failure"):
            self._stopped("a suite failed outside any of its tests")

    def _start_case(self, attributes: Attributes) -> None:
        suite = self._suites[-1]
        columns = {key: attributes.get(key, "") for key in ("classname", "name", "file", "time")}
        columns["suite"] = suite.attributes.get("name", "")
        status = _STATUSES.get(attributes.get("status", "").lower())
        self._case = _Case(self.parser.CurrentLineNumber, columns, [status] if status else [])
        suite.cases.append(self._case)
        suite.found.update(cases=1, faults=int(status == "wrong"))
        if suite.is_pytest and not columns["name"]:
            self._stopped("pytest was interrupted in a test")

    def _inside(self, case: _Case, tag: str, attributes: Attributes) -> None:
        if tag == "property":
            case.columns[f"properties.{attributes.get('name', '')}"] = attributes.get("value", "")
        elif tag in _MARKS:
            # A test that is expected to fail, and does, is known to be wrong.
            case.outcomes.append("wrong" if attributes.get("type") == "pytest.xfail" else _MARKS[tag])
            is_other_attempt = tag.startswith(("flaky", "rerun"))
            self._suites[-1].found.update(faults=int(tag != "skipped"), attempts=int(is_other_attempt))
            if attributes.get("message") == "collection failure":
                self._stopped("pytest could not load a file of tests")

    def _stopped(self, cause: str) -> None:
        line = self.parser.CurrentLineNumber
        message = f"{self.path.name} may lack some tests: {cause} (line {line})"
        self.unfinished = self.unfinished or Problem("incomplete-log", message, file=str(self.path), line=line)

    def _end(self, tag: str) -> None:
        if tag == "testcase":
            self._case = None
        elif tag in _SUITES:
            suite = self._suites.pop()
            self._compare_with_totals(suite)
            self.tests += _tests_of(suite)
            if self._suites:
                self._suites[-1].found += suite.found

    def _compare_with_totals(self, suite: _Suite) -> None:
        """Only a shortfall matters, as Surefire leaves the tests of nested classes out of its totals."""
        tests = suite.declared("tests")
        if tests is None:
            if suite.cases and not any(outer.declared("tests") is not None for outer in self._suites):
                self.shows_its_size = False
            tests = 0
        faults = (suite.declared("failures") or 0) + (suite.declared("errors") or 0)
        found = Totals(suite.found["cases"], suite.found["faults"])
        tests -= suite.found["attempts"]
        if suite.is_pytest and found.failed < found.cases < tests:
            # Its total also counts subtests and errors in teardown, which have no element of their own.
            self.shows_its_size, tests = False, 0
        self.unfinished = self.unfinished or run_by_totals(self.path, found, Totals(tests, faults)).unfinished


def _tests_of(suite: _Suite) -> list[_Case]:
    """pytest writes one test again for each rerun, and for an error in its teardown. Jest's namesakes are two tests."""
    by_name: dict[str, list[_Case]] = {}
    for case in suite.cases:
        by_name.setdefault(case.name, []).append(case)
    if not suite.is_pytest and suite.declared("tests") != len(by_name):
        return suite.cases
    tests = []
    for attempts in by_name.values():
        outcomes = [outcome for attempt in attempts for outcome in attempt.outcomes]
        if not attempts[0].outcomes and len(attempts) > 1:
            outcomes.append("flaky")  # an attempt that failed and was run again is written with no mark
        tests.append(_Case(attempts[0].line, attempts[-1].columns, outcomes))
    return tests


def _recognises(path: Path, start: str) -> bool:
    """Any other XML is taken too, so that it is refused as what it is."""
    return suffix_of(path) == ".xml" or _MARKUP.match(start) is not None


def _read(job: Job) -> Iterator[MappingRow]:
    report = _Report(job.path)
    uses: Counter[str] = Counter()
    for _ in _parse(job, report.parser):
        for test in report.tests:
            name = test.name
            uses[name] += 1
            outcome = next((outcome for outcome in _PRECEDENCE if outcome in test.outcomes), "right")
            row = {"id": name if uses[name] == 1 else f"{name}#{uses[name]}", "group": name, "outcome": outcome}
            if outcome == "unlabelled":
                test.columns["time"] = ""  # a test that did not run was not fast
            yield test.line, row | test.columns
        report.tests.clear()
    job.run = Run(extent="whole" if report.shows_its_size else "unknown", unfinished=report.unfinished)


def _parse(job: Job, parser: expat.XMLParserType) -> Iterator[None]:
    """Stops after each piece of the file. XML names its own encoding, which serves unless the bundle gives one."""
    with open_text(job.path, job.table.encoding) as text:
        file = text if job.table.encoding else text.buffer
        while True:
            piece = file.read(_PIECE)
            try:
                parser.Parse(piece, not piece)
            except (expat.ExpatError, ValueError, LookupError) as error:
                message = f"{job.path.name} is damaged or cut short, or is not XML: {error}"
                fix = "have the tests write it again; if its text is not in the encoding that it names, give `encoding`"
                raise refusal("bad-table", job.path, message, fix, parser.CurrentLineNumber) from None
            yield
            if not piece:
                return


READER = Reader(
    "junit",
    _read,
    recognises=_recognises,
    needs_no_format=True,
    is_harness=True,
    outcome_words={"flaky": "wrong"},
    slice_prefixes=("classname", "suite", "properties."),
)
