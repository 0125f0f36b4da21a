"""How an evaluation's files are counted: the one path, for a new release and for `verify --evidence`.

The two differ only in their `Plan`, which comes from what was typed or from the record. The modules that read rows
load DuckDB, so they are imported where a file is read.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from releaserecord.bundle.keys.base import Broken
from releaserecord.counting.rows.baseline.earlier_record import Earlier, as_baseline, evaluation_in
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.problems import Place, Refusal
from releaserecord.record.base import Filter
from releaserecord.record.counted.evaluation import Baseline, Development, Evaluation, Results
from releaserecord.record.counted.terms import Cutoff, Policy
from releaserecord.record.documents.record import EARLIER_RECORD, Role, Source
from releaserecord.record.same_test import Tested
from releaserecord.workflows.steps.open_bundle import OpenBundle

if TYPE_CHECKING:
    from releaserecord.counting.readers.loaded import Loaded
    from releaserecord.counting.rows.baseline.rows import ChangedId, SideBySide
    from releaserecord.counting.rows.interpret.requests import Requests
    from releaserecord.counting.rows.left_out import LeftOutRows
    from releaserecord.counting.rows.load.file import LoadedRows


@dataclass(frozen=True)
class OtherRows:
    """A file that is read with the evaluation's own mapping."""

    path: str | list[str]
    where: Filter | None
    """None: the evaluation's."""
    out_of_scope: str | None = None


@dataclass(frozen=True)
class BaselinePlan:
    """A baseline from `rows`, or from the earlier `record` in that folder."""

    name: str
    unchanged: str | None
    abstention: Policy | None
    cutoff: Cutoff | None
    rows: OtherRows | None
    record: str | None


@dataclass(frozen=True)
class Plan:
    """What to count for one evaluation. A part is None if it has no file."""

    name: str
    dataset_name: str
    rows: Instructions | None
    development: OtherRows | None = None
    baseline: BaselinePlan | None = None

    @property
    def place(self) -> Place:
        return ("evaluations", self.name)

    def tables(self) -> Iterator[tuple[Role, str | list[str]]]:
        """The name of each file of rows, in the order in which a record lists them."""
        if self.rows is None:
            return
        yield "rows", self.rows.rows.path
        for name in filter(None, [self.rows.rows.judgements, *(join.path for join in self.rows.rows.join)]):
            yield "joined", name
        if self.development:
            yield "development", self.development.path
        if self.baseline and self.baseline.rows:
            yield "baseline", self.baseline.rows.path


def source_of(role: Role, evaluation: str | None, loaded: "Loaded") -> Source:
    """What a record says of a file that was read."""
    digest = loaded.digest
    return Source(
        role=role,
        evaluation=evaluation,
        format=loaded.reader.name,
        sha256=digest.sha256,
        bytes=digest.bytes,
        parts=digest.parts or None,
    )


class EvaluationFiles:
    """Works out each part when it is first asked for, and only then reads its files. The bundle must still be open.

    A part is None if the plan has no file for it. Each raises Refusal, or NotAuthentic for a baseline's record.
    """

    def __init__(self, opened: OpenBundle, plan: Plan, every: "Mapping[str, EvaluationFiles]") -> None:
        """`every` must hold all the bundle's evaluations before any is counted, as they may share a file."""
        self.opened = opened
        self.plan = plan
        self._every = every

    @cached_property
    def requests(self) -> "Requests | None":
        """Its own rows, with those of any joined file."""
        instructions = self.plan.rows
        if instructions is None:
            return None
        self.opened.require_known_format(instructions.rows, (*self.plan.place, "rows"))
        rows = instructions.rows
        judgements = self.opened.path_of(rows.judgements) if rows.judgements else None
        return self.opened.requests(
            rows.path, replace(instructions, joins=self.opened.joins(rows), judgements=judgements)
        )

    @cached_property
    def results(self) -> Results | None:
        if self.requests is None:
            return None
        from releaserecord.counting.rows.steps import results_of

        return results_of(self.requests, self.plan.place, self._left_out)

    @cached_property
    def development(self) -> Development | None:
        if self.requests is None or self._development_rows is None:
            return None
        from releaserecord.counting.rows.steps import development_of

        return development_of(self.requests, self._development_rows)

    @cached_property
    def baseline(self) -> Baseline | None:
        if self.plan.baseline and self.earlier:
            return as_baseline(self.earlier, self.tested, self.plan.baseline.name, self.plan.baseline.unchanged)
        if self._sides is None or self._left_out is None:
            return None
        from releaserecord.counting.rows.left_out import LeftOutRows
        from releaserecord.counting.rows.steps import baseline_of

        elsewhere = self._elsewhere(lambda files: files._sides.before if files._sides else None)
        before = LeftOutRows(self._sides.before, elsewhere)
        return baseline_of(self._sides, (*self.plan.place, "baseline"), self._left_out, before)

    @cached_property
    def earlier(self) -> Earlier | None:
        """The evaluation in the earlier record that is its baseline."""
        if self.plan.baseline is None or self.plan.baseline.record is None:
            return None
        place = (*self.plan.place, "baseline", "record")
        record = self.opened.record(self.plan.baseline.record, place)
        return evaluation_in(record.content, record.id, self.plan.name, place)

    @property
    def tested(self) -> Tested:
        """What the test is known by."""
        return Tested.of(self.plan.dataset_name, self.rows_with_digests, self.results.reading if self.results else None)

    @cached_property
    def rows_with_digests(self) -> Source | None:
        """The source of its own rows, with the digests by which the test is known again. They take time to make."""
        if self.requests is None:
            return None
        from releaserecord.counting.rows.count.digests import id_sample_of, right_ids_of, row_digests_of

        return source_of("rows", self.plan.name, self.requests.loaded).but(
            row_digests=row_digests_of(self.requests, self.plan.dataset_name),
            id_sample=id_sample_of(self.requests),
            right_ids=right_ids_of(self.requests),
        )

    def sources(self) -> list[Source]:
        """Every file of the plan, in the order in which a record lists them."""
        name = self.plan.name
        sources = []
        if self.requests:
            sources.append(source_of("rows", name, self.requests.loaded))
            sources += [source_of("joined", name, file.loaded) for file in self.requests.joined]
        if self._development_rows:
            sources.append(source_of("development", name, self._development_rows.loaded))
        if self.earlier:
            sources.append(Source(role="baseline", evaluation=name, format=EARLIER_RECORD, sha256=self.earlier.record))
        elif self._sides:
            sources.append(source_of("baseline", name, self._sides.before.loaded))
        return sources

    def with_judges(self, evaluation: Evaluation) -> Evaluation:
        """The evaluation, with the judges that a harness's log names for its checks and measures."""
        if self.requests is None:
            return evaluation
        from releaserecord.counting.rows.interpret.judges import with_judges

        return with_judges(evaluation, self.requests.loaded.run)

    def changed_ids(self) -> "list[ChangedId] | None":
        """What was fixed and broken since the baseline. None unless its rows can be matched by id."""
        if self._sides and self.baseline and self.baseline.paired:
            return list(self._sides.changed_ids())
        return None

    @cached_property
    def _left_out(self) -> "LeftOutRows | None":
        if self.requests is None:
            return None
        from releaserecord.counting.rows.left_out import LeftOutRows

        return LeftOutRows(self.requests, self._elsewhere(lambda files: files.requests))

    def _elsewhere(self, side: "Callable[[EvaluationFiles], Requests | None]") -> "Iterator[Requests]":
        """One side's rows, in each other evaluation. Each reports its own refusal in its turn."""
        for files in self._every.values():
            with suppress(Refusal, Broken):
                if files is not self and (requests := side(files)):
                    yield requests

    @cached_property
    def _development_rows(self) -> "LoadedRows | None":
        rows = self.plan.development
        if self.requests is None or rows is None:
            return None
        from releaserecord.counting.rows.load.file import load_ids

        mapping = self.requests.instructions.filtered(rows.where).rows
        return load_ids(self.opened.engine, self.opened.files_of(rows.path), mapping)

    @cached_property
    def _sides(self) -> "SideBySide | None":
        now, plan = self.requests, self.plan.baseline
        if now is None or plan is None or plan.rows is None:
            return None
        from releaserecord.counting.rows.baseline.rows import SideBySide, inherited_from

        instructions = inherited_from(now).as_run_with(plan.abstention, plan.cutoff)
        instructions = instructions.filtered(plan.rows.where, plan.rows.out_of_scope)
        before = self.opened.requests(plan.rows.path, instructions)
        gates = list(instructions.gates)
        return SideBySide(now, before, plan.name, plan.abstention, plan.cutoff, plan.unchanged, gates)
