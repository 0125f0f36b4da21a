"""Reads the files that a bundle names, and says what was found in each.

The modules that read rows load DuckDB, so they are imported where a file is read.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from releaserecord.bundle.keys import evaluation as typed
from releaserecord.bundle.keys.base import Broken
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.queue import ReviewQueue
from releaserecord.bundle.keys.rows import Rows, Table
from releaserecord.bundle.rules import accepted_gates
from releaserecord.bundle.stored import FoundInFiles
from releaserecord.counting.rows.baseline.earlier_record import (
    Tested,
    as_baseline,
    did_the_same_job,
    evaluation_in,
    has_other_results,
    rows_source,
)
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.problems import Place, Problem, Refusal, collecting, refuse_if_any
from releaserecord.record.counted import queue as stored
from releaserecord.record.counted.bundle import Artifact, Counted
from releaserecord.record.counted.evaluation import Baseline, Development, Results
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Check, Measure
from releaserecord.record.counted.queue import Load, Observed
from releaserecord.record.documents.record import EARLIER_RECORD, Role, Source
from releaserecord.workflows.steps.bundle_files import BundleFiles

if TYPE_CHECKING:
    from releaserecord.counting.readers.loaded import Loaded, Run
    from releaserecord.counting.rows.baseline.rows import ChangedId
    from releaserecord.counting.rows.interpret.requests import Requests

_NEEDED_FOR_ROWS = (
    "kind",
    "classes",
    "positive_class",
    "k",
    "abstention",
    "cutoff",
    "rows",
    "baseline",
    "development",
    "checks",
    "measures",
    "right_when",
)
_NEEDED_FOR_LOG = ("log", "timezone", "wait_target", "capacity")


def instructions_for(evaluation: typed.Evaluation, rows: Rows) -> Instructions:
    """How a typed evaluation is counted. Its rows can be checked even if its gates or data set are broken."""
    has_label_sample = False
    gated_classes: set[str] = set()
    gates: list[Gate] = []
    with suppress(Broken):
        has_label_sample = bool(evaluation.dataset.label_sample)
    with suppress(Broken):
        for gate in evaluation.gates:
            gated_classes.update(gate.classes)
    with suppress(Broken):
        gates = [gate.stored_as(Gate) for gate in accepted_gates(evaluation)]
    return Instructions(
        evaluation.terms(),
        rows,
        has_label_sample,
        frozenset(gated_classes),
        checks={name: check.stored_as(Check) for name, check in evaluation.checks.items()},
        measures={name: measure.stored_as(Measure) for name, measure in evaluation.measures.items()},
        right_when=tuple(evaluation.right_when),
        gates=tuple(gates),
    )


def _plan_for_log(queue: ReviewQueue) -> stored.ReviewQueue:
    """The queue's plan, less the keys that its log does not need, so that a broken one hides no problem of the log."""
    unused = {"owner": "", "fallback": "", "unresolved": None, "load": Load(requests_per_hour=0), "observed": None}
    return queue.stored_as(stored.ReviewQueue, **unused)


def _require_known_format(table: Table, place: Place) -> None:
    """Readers do not know where in the bundle a file is named, so this gives their refusal its place."""
    from releaserecord.counting.readers import reader_for

    try:
        reader_for(Path(table.path), table)
    except Refusal as refusal:
        raise Refusal(*(replace(problem, place=(*place, "format")) for problem in refusal.problems)) from None


def _source(role: Role, evaluation: str | None, loaded: "Loaded") -> Source:
    digest = loaded.digest
    return Source(role=role, evaluation=evaluation, format=loaded.reader.name, sha256=digest.sha256, bytes=digest.bytes)


class Finder:
    """Reads a bundle's files. It notes each as a source, and goes on past the problems that it meets."""

    def __init__(self, files: BundleFiles, problems: list[Problem], with_marks: bool, with_changes: bool) -> None:
        self.files = files
        self.problems = problems
        self.with_marks = with_marks
        self.with_changes = with_changes
        self.sources: list[Source] = []
        self.runs: dict[str, Run] = {}
        self.changes: dict[str, list[ChangedId]] = {}

    def artifacts(self, bundle: Bundle) -> list[Artifact]:
        """The released files, each with its digest."""
        found = []
        with self._attempt():
            for artifact in bundle.release.artifacts:
                with self._attempt():
                    found.append(self.files.artifact(artifact))
        return [artifact for artifact in found if artifact]

    def evaluations(self, bundle: Bundle) -> dict[str, FoundInFiles]:
        """What the files of each evaluation hold."""
        found = {}
        with self._attempt():
            for name, evaluation in bundle.evaluations.items():
                if self._can_read(("evaluations", name), _NEEDED_FOR_ROWS):
                    with self._attempt():
                        found[name] = self._evaluation(name, evaluation)
        return found

    def observed(self, bundle: Bundle) -> Observed | None:
        """What the queue's log shows, if there is one."""
        with self._attempt():
            queue = bundle.review_queue
            if queue and queue.log and self._can_read(("queue",), _NEEDED_FOR_LOG):
                from releaserecord.counting.queue_log import read_log

                _require_known_format(queue.log, ("queue", "log"))
                log = read_log(self.files.engine, self.files.rows(queue.log.path), _plan_for_log(queue), queue.log)
                log.require_own_arrival_column()
                if "timezone" not in queue.model_fields_set:
                    log.require_zone()
                self.sources.append(_source("queue log", None, log.loaded))
                return log.observed()
        return None

    def with_judges(self, counted: Counted) -> Counted:
        """The counted bundle, with the judges that harnesses' logs name for its checks and measures."""
        evaluations = dict(counted.evaluations)
        for name, run in self.runs.items():
            from releaserecord.counting.rows.interpret.judges import with_judges

            evaluations[name] = with_judges(evaluations[name], run)
        return counted.but(evaluations=evaluations)

    def _evaluation(self, name: str, evaluation: typed.Evaluation) -> FoundInFiles:
        requests = results = development = baseline = None
        if evaluation.rows:
            from releaserecord.counting.rows.new_release import read_requests, results_of

            _require_known_format(evaluation.rows, ("evaluations", name, "rows"))
            joins = tuple(map(self.files.rows, evaluation.rows.join))
            instructions = replace(instructions_for(evaluation, evaluation.rows), joins=joins)
            requests = read_requests(self.files.engine, self.files.rows(evaluation.rows.path), instructions)
            self.runs[name] = requests.loaded.run
            results = results_of(requests, ("evaluations", name))
            self.sources.append(self._source_of_rows(name, evaluation, requests))
            self.sources += [_source("joined", name, file.loaded) for file in requests.joined]
        with self._attempt():
            if requests and evaluation.development:
                development = self._development(name, evaluation.development, requests)
        with self._attempt():
            baseline = self._baseline(name, evaluation, requests, results)
        return FoundInFiles(results=results, baseline=baseline, development=development)

    def _source_of_rows(self, name: str, evaluation: typed.Evaluation, requests: "Requests") -> Source:
        """A baseline's record is compared by its sketch too, so that `check` finds what `build` will."""
        from releaserecord.counting.rows.count.marks import marks_of, sketch_of

        source = _source("rows", name, requests.loaded).but(marks=[])
        if self.problems:
            return source
        if self.with_marks:
            return source.but(marks=marks_of(requests, evaluation.dataset.name), sketch=sketch_of(requests))
        if evaluation.baseline and evaluation.baseline.record:
            return source.but(sketch=sketch_of(requests))
        return source

    def _development(self, name: str, development: typed.Development, held_out: "Requests") -> Development | None:
        from releaserecord.counting.rows.load.file import load_ids
        from releaserecord.counting.rows.new_release import development_of

        if not development.rows:
            return None
        mapping = held_out.instructions.filtered(development.where).rows
        rows = load_ids(self.files.engine, self.files.rows(development.rows), mapping)
        self.sources.append(_source("development", name, rows.loaded))
        return development_of(held_out, rows)

    def _baseline(
        self, name: str, evaluation: typed.Evaluation, now: "Requests | None", results: Results | None
    ) -> Baseline | None:
        baseline = evaluation.baseline
        if baseline is None:
            return None
        if baseline.record:
            reading = results.reading if results else None
            tested = Tested(evaluation.dataset.name, rows_source(self.sources, name), reading)
            return self._baseline_in_record(name, evaluation, baseline, tested)
        if baseline.rows and now:
            return self._baseline_in_rows(name, evaluation, baseline, now)
        return None

    def _baseline_in_rows(
        self, name: str, evaluation: typed.Evaluation, baseline: typed.Baseline, now: "Requests"
    ) -> Baseline:
        from releaserecord.counting.rows.baseline.rows import SideBySide, inherited_from
        from releaserecord.counting.rows.new_release import baseline_of, read_requests

        terms = evaluation.as_run_by(baseline).terms()
        abstention = terms.abstention if baseline.abstention else None
        cutoff = terms.cutoff if baseline.cutoff else None
        instructions = inherited_from(now).as_run_with(abstention, cutoff).filtered(baseline.where)
        before = read_requests(self.files.engine, self.files.rows(str(baseline.rows)), instructions)
        self.sources.append(_source("baseline", name, before.loaded))
        gates = list(instructions.gates)
        sides = SideBySide(now, before, baseline.name, abstention, cutoff, baseline.unchanged, gates)
        counted = baseline_of(sides, ("evaluations", name, "baseline"))
        if self.with_changes and counted.paired:
            self.changes[name] = list(sides.changed_ids())
        return counted

    def _baseline_in_record(
        self, name: str, evaluation: typed.Evaluation, baseline: typed.Baseline, now: Tested
    ) -> Baseline:
        place = ("evaluations", name, "baseline", "record")
        record = self.files.record(str(baseline.record), place)
        earlier = evaluation_in(record.content, name, place)
        refuse_if_any(did_the_same_job(earlier.evaluation, evaluation.terms(), evaluation.dataset.eligibility, place))
        if not baseline.unchanged:
            refuse_if_any(has_other_results(earlier.tested, now, place))
        self.sources.append(Source(role="baseline", evaluation=name, format=EARLIER_RECORD, sha256=record.id))
        return as_baseline(earlier, now, baseline.name, baseline.unchanged)

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """Ends a step that is refused, or that needs a key whose own problem is already known."""
        with collecting(self.problems), suppress(Broken):
            yield

    def _can_read(self, place: Place, needed: tuple[str, ...]) -> bool:
        """A file is not read through a mapping that is itself refused, as its problems would only be echoes."""
        needed_places = {(*place, key) for key in needed}
        # Where a threshold was chosen has no bearing on how rows are read.
        mistakes = [problem for problem in self.problems if problem.code != "chosen-on-test"]
        return not any(mistake.place[: len(place) + 1] in needed_places for mistake in mistakes)
