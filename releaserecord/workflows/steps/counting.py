"""From a new release's bundle to the counted bundle, in which every path has been replaced by what was found there."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from releaserecord.bundle.keys import evaluation as typed
from releaserecord.bundle.keys.base import Broken
from releaserecord.bundle.keys.queue import ReviewQueue
from releaserecord.bundle.keys.rows import Rows
from releaserecord.bundle.parsing.load import Document, Input
from releaserecord.bundle.rules import accepted_gates, check_bundle, check_counted, check_only_typed
from releaserecord.bundle.stored import Found, FoundInFiles, to_counted
from releaserecord.counting.rows.baseline.earlier_record import did_the_same_job, has_other_results, has_the_same_scale
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.problems import Place, Problem, collecting, refuse_if_any
from releaserecord.record.counted import queue as stored
from releaserecord.record.counted.bundle import Artifact, Counted
from releaserecord.record.counted.evaluation import Baseline
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Check, Measure
from releaserecord.record.counted.queue import Observed
from releaserecord.record.documents.record import Source
from releaserecord.record.kinds.means import mean_of
from releaserecord.record.standards import SystemStandards
from releaserecord.workflows.steps.evaluation_files import BaselinePlan, EvaluationFiles, OtherRows, Plan, source_of
from releaserecord.workflows.steps.open_bundle import OpenBundle, open_bundle

if TYPE_CHECKING:
    from releaserecord.counting.rows.baseline.rows import ChangedId
    from releaserecord.counting.rows.interpret.requests import Requests

_NEEDED_FOR_ROWS = (
    "kind",
    "classes",
    "class_words",
    "positive_class",
    "k",
    "has_lists",
    "quality",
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


@dataclass(frozen=True)
class CountedBundle:
    document: Document
    """The bundle's file, which gives later problems their line."""
    counted: Counted
    sources: list[Source]
    standards: SystemStandards | None = None
    """The trust file's standards for this system, once the bundle is known to meet them."""


def count(given: Input, trust: str | Path | None) -> CountedBundle:
    """Checks a bundle and counts its files. Raises Refusal, or NotAuthentic for a baseline's record."""
    with open_bundle(given, trust) as opened:
        return NewRelease(opened).count()


class NewRelease:
    """Holds an open bundle to today's rules. Once it is counted, more can be asked, and no file is read again."""

    def __init__(self, opened: OpenBundle) -> None:
        self.opened = opened
        self._problems = [*opened.problems, *check_bundle(opened.bundle)]
        self._files: dict[str, EvaluationFiles] = {}
        self._log: list[Source] = []

    def refuse_what_only_the_tool_supplies(self) -> None:
        """For signing, before `count`, which then reports any such key that was typed."""
        self._problems += check_only_typed(self.opened.bundle)

    def count(self) -> CountedBundle:
        """Raises Refusal, or NotAuthentic. Files are read even if other keys have problems, to report them all."""
        with self.opened.document.locating():
            found = Found(artifacts=self._artifacts(), evaluations=self._evaluations(), observed=self._observed())
            refuse_if_any(self._problems)
            counted = to_counted(self.opened.bundle, found)
            evaluations = {name: self._files[name].with_judges(one) for name, one in counted.evaluations.items()}
            counted = counted.but(evaluations=evaluations)
            refuse_if_any(check_counted(counted))
        sources = [source for files in self._files.values() for source in files.sources()]
        return CountedBundle(self.opened.document, counted, sources + self._log)

    def requests_of(self, name: str) -> "Requests":
        """One evaluation's rows, even if keys that do not bear on them are missing. Raises Refusal."""
        refuse_if_any(self._in_the_way(("evaluations", name), _NEEDED_FOR_ROWS))
        files = EvaluationFiles(self.opened, _plan(name, self.opened.bundle.evaluations[name]), {})
        if files.results is None or files.requests is None:  # asking for the results applies the rules on slices
            raise ValueError(f"`{name}` has no rows")
        return files.requests

    def with_digests(self, found: CountedBundle) -> CountedBundle:
        """What `count` gave, with the digests by which an archive knows each test again."""
        rows = {name: files.rows_with_digests for name, files in self._files.items()}
        sources = [rows[str(source.evaluation)] if source.role == "rows" else source for source in found.sources]
        return replace(found, sources=list(filter(None, sources)))

    def changed_ids(self) -> "dict[str, list[ChangedId]]":
        """After `count`: what was fixed and broken, for each evaluation whose baseline's rows can be matched by id."""
        changes = {name: files.changed_ids() for name, files in self._files.items()}
        return {name: changed for name, changed in changes.items() if changed is not None}

    def _artifacts(self) -> list[Artifact]:
        found = []
        with self._attempt():
            for artifact in self.opened.bundle.release.artifacts:
                with self._attempt():
                    found.append(self.opened.artifact(artifact))
        return [artifact for artifact in found if artifact]

    def _evaluations(self) -> dict[str, FoundInFiles]:
        found = {}
        with self._attempt():
            evaluations = self.opened.bundle.evaluations
            for name, evaluation in evaluations.items():
                if not self._in_the_way(("evaluations", name), _NEEDED_FOR_ROWS):
                    with self._attempt():
                        self._files[name] = EvaluationFiles(self.opened, _plan(name, evaluation), self._files)
            for name, files in self._files.items():
                with self._attempt():
                    found[name] = self._evaluation(files, evaluations[name])
        return found

    def _evaluation(self, files: EvaluationFiles, evaluation: typed.Evaluation) -> FoundInFiles:
        found = FoundInFiles(
            results=files.results, has_lists=files.requests.terms.has_lists if files.requests else None
        )
        with self._attempt():
            found.development = files.development
        with self._attempt():
            found.baseline = _baseline(files, evaluation)
        return found

    def _observed(self) -> Observed | None:
        with self._attempt():
            queue = self.opened.bundle.review_queue
            if queue and queue.log and not self._in_the_way(("queue",), _NEEDED_FOR_LOG):
                log = self.opened.log(queue.log, _plan_for_log(queue))
                log.require_sound_mapping()
                if "timezone" not in queue.model_fields_set:
                    log.require_zone()
                self._log = [source_of("queue log", None, log.loaded)]
                return log.observed()
        return None

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """Ends a step that is refused, or that needs a key whose own problem is already known."""
        with collecting(self._problems), suppress(Broken):
            yield

    def _in_the_way(self, place: Place, needed: tuple[str, ...]) -> list[Problem]:
        """A file is not read through a mapping that is itself refused, as its problems would only be echoes."""
        needed_places = {(*place, key) for key in needed}
        # Where a threshold was chosen has no bearing on how rows are read.
        mistakes = [problem for problem in self._problems if problem.code != "chosen-on-test"]
        return [mistake for mistake in mistakes if mistake.place[: len(place) + 1] in needed_places]


def _baseline(files: EvaluationFiles, evaluation: typed.Evaluation) -> Baseline | None:
    """An earlier record must have done the same job, and must not be of this very run."""
    if files.earlier and evaluation.baseline:
        place = (*files.plan.place, "baseline", "record")
        job = (files.requests.terms if files.requests else evaluation.terms()), evaluation.dataset.eligibility
        refuse_if_any(did_the_same_job(files.earlier.evaluation, *job, place))
        if name := evaluation.quality:
            quality = mean_of(name, evaluation.measures[name].stored_as(Measure))
            refuse_if_any(has_the_same_scale(files.earlier.evaluation, quality, place))
        if files.results and not evaluation.baseline.unchanged:
            refuse_if_any(has_other_results(files.earlier, files.tested, files.results.reading, place))
    return files.baseline


def _plan(name: str, evaluation: typed.Evaluation) -> Plan:
    dataset_name = ""
    with suppress(Broken):
        dataset_name = evaluation.dataset.name
    development = evaluation.development
    return Plan(
        name,
        dataset_name,
        rows=instructions_for(evaluation, evaluation.rows) if evaluation.rows else None,
        development=OtherRows(development.rows, development.where) if development and development.rows else None,
        baseline=_plan_for_baseline(evaluation, evaluation.baseline) if evaluation.baseline else None,
    )


def _plan_for_baseline(evaluation: typed.Evaluation, baseline: typed.Baseline) -> BaselinePlan:
    terms = evaluation.as_run_by(baseline).terms()
    return BaselinePlan(
        name=baseline.name,
        unchanged=baseline.unchanged,
        abstention=terms.abstention if baseline.abstention else None,
        cutoff=terms.cutoff if baseline.cutoff else None,
        rows=OtherRows(baseline.rows, baseline.where, baseline.out_of_scope) if baseline.rows else None,
        record=baseline.record,
    )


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
    sent_to_people: list[str] = []
    with suppress(Broken):
        sent_to_people = evaluation.sent_to_people or []
    has_a_judge = False
    with suppress(Broken):
        has_a_judge = bool(evaluation.dataset.judge)
    return Instructions(
        evaluation.terms(),
        rows,
        has_label_sample,
        frozenset(gated_classes),
        declares_a_judge=has_a_judge,
        checks={name: check.stored_as(Check) for name, check in evaluation.checks.items()},
        measures={name: measure.stored_as(Measure) for name, measure in evaluation.measures.items()},
        right_when=tuple(evaluation.right_when),
        gates=tuple(gates),
        sent_to_people=tuple(sent_to_people),
    )


def _plan_for_log(queue: ReviewQueue) -> stored.ReviewQueue:
    """The queue's plan, less the keys that its log does not need, so that a broken one hides no problem of the log."""
    unused = {"owner": "", "fallback": "", "unresolved": None, "load": None, "observed": None}
    return queue.stored_as(stored.ReviewQueue, **unused)
