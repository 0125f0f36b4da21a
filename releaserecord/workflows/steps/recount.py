"""Counts a record's files again, for `verify --evidence`.

The given bundle says where the files are, and how their columns and words map. They are counted under the record's own
terms, and no rule for a new release runs, so that a later rule cannot reach an old record.

The modules that read rows load DuckDB, so they are imported where a file is read.
"""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from releaserecord.bundle.keys import evaluation as typed
from releaserecord.bundle.keys.base import Broken, Model
from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.rows import Rows
from releaserecord.bundle.parsing.load import Input, read, validate
from releaserecord.counting.files import digest_of
from releaserecord.counting.rows.baseline.earlier_record import Tested, as_baseline, evaluation_in, rows_source
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.problems import NotAuthentic, Place, Refusal, dotted
from releaserecord.record.base import Stored
from releaserecord.record.counted.bundle import Artifact
from releaserecord.record.counted.evaluation import Baseline, Development, Evaluation, Results
from releaserecord.record.counted.queue import ReviewQueue
from releaserecord.record.counted.terms import Terms
from releaserecord.record.differences import differences
from releaserecord.record.documents.record import EARLIER_RECORD, Record, Role, Source
from releaserecord.workflows.steps.bundle_files import BundleFiles, open_files

if TYPE_CHECKING:
    from releaserecord.counting.rows.interpret.requests import Requests

_RESULTS = set(Results.model_fields)


def recount(record: Record, given: Input, trust: str | Path | None) -> None:
    """Raises NotAuthentic unless the bundle's files are the record's sources, and give the record's counts.

    Raises Refusal if a file cannot be read, or a key that is needed to read it is broken.
    """
    counted = record.bundle
    document = read(given)
    with document.locating(), open_files(document, trust) as files:
        bundle, problems = validate(document, Bundle)
        again = _Recount(bundle, files, record)
        try:
            for name, evaluation in counted.evaluations.items():
                again.evaluation(name, evaluation)
            if counted.review_queue:
                again.queue(counted.review_queue)
            again.artifacts(counted.release.artifacts)
        except Broken:
            raise Refusal(*problems) from None
        again.require_every_source()


class _Recount:
    """Each public method takes one part of the record, and raises NotAuthentic unless the evidence gives it again."""

    def __init__(self, bundle: Bundle, files: BundleFiles, record: Record) -> None:
        self.record = record
        self.bundle = bundle
        self.files = files
        self.unmatched = list(record.evidence)

    def evaluation(self, name: str, stored: Evaluation) -> None:
        """Its own results, its development rows and its baseline."""
        given = self.bundle.evaluations.get(name)
        if given is None:
            raise NotAuthentic(f"the evidence lacks the record's evaluation `{name}`")
        # A key that a later rule refuses cannot be compared, and is not needed.
        with suppress(Broken):
            _compare(("evaluations", name), stored, given.terms(), set(Terms.model_fields))
        requests = None
        if source := self._source("rows", name):
            requests = self._rows(source, stored, given.rows)
        else:
            _compare_typed(("evaluations", name), stored, given, _RESULTS)
        if stored.development:
            self._development(name, stored.development, given.development, requests)
        if stored.baseline:
            self._baseline(name, stored.baseline, given.baseline, requests)

    def queue(self, stored: ReviewQueue) -> None:
        """What its log showed, or what was typed in place of a log."""
        given = self.bundle.review_queue
        source = self._source("queue log", None)
        if source is None:
            _compare_typed(("queue",), stored, given, {"observed", "unresolved"})
            return
        if given is None or given.log is None:
            raise _another_file(source)
        from releaserecord.counting.queue_log import read_log

        layout = given.log.as_read_for(self.record.format)
        log = read_log(self.files.engine, self.files.rows(layout.path), stored.but(observed=None), layout)
        self._match(source, log.loaded.digest.sha256)
        self._compare_counted(("queue",), stored, stored.but(observed=log.observed()), {"observed"})

    def artifacts(self, stored: list[Artifact]) -> None:
        """The released files, by their digests."""
        given = filter(None, map(self.files.artifact, self.bundle.release.artifacts))
        if {artifact.sha256 for artifact in given} != {artifact.sha256 for artifact in stored}:
            raise _differs(("release", "artifacts"))

    def require_every_source(self) -> None:
        """No file that the record names may be left over."""
        if self.unmatched:
            raise _another_file(self.unmatched[0])

    def _rows(self, source: Source, stored: Evaluation, rows: Rows | None) -> "Requests":
        from releaserecord.counting.rows.count.marks import sketch_of
        from releaserecord.counting.rows.interpret.judges import with_judges

        if rows is None:
            raise _another_file(source)
        joins = tuple(map(self.files.rows, rows.join))
        self._match_joined(source, self.files.rows(rows.path), joins)
        requests = self._read(source, rows.path, replace(_instructions(stored, rows, self.record.format), joins=joins))
        place = ("evaluations", str(source.evaluation))
        self._compare_counted(place, stored, _results_of(requests), _RESULTS)
        _compare(place, stored, with_judges(stored, requests.loaded.run), {"checks", "measures"})
        if self.record.format > 1 and source.sketch != sketch_of(requests):
            raise _differs((*place, "sketch"))
        return requests

    def _match_joined(self, rows: Source, path: Path, joins: tuple[Path, ...]) -> None:
        """Comes before the reading, which would refuse another file as unfit, and not say that it is another."""
        if joins and digest_of(path).sha256 != rows.sha256:
            raise _another_file(rows)
        for join in joins:
            source = self._source("joined", rows.evaluation)
            if source is None:
                raise _differs(("evaluations", str(rows.evaluation), "rows", "join"))
            self._match(source, digest_of(join).sha256)
        if left_over := self._source("joined", rows.evaluation):
            raise _another_file(left_over)

    def _development(
        self, name: str, stored: Development, given: typed.Development | None, held_out: "Requests | None"
    ) -> None:
        place = ("evaluations", name, "development")
        source = self._source("development", name)
        if source is None:
            _compare_typed(place, stored, given, {"checked"})
            return
        if held_out is None or given is None or given.rows is None:
            raise _another_file(source)
        from releaserecord.counting.rows.development import count_development
        from releaserecord.counting.rows.load.file import load_ids

        mapping = held_out.instructions.filtered(given.where).rows
        rows = load_ids(self.files.engine, self.files.rows(given.rows), mapping)
        self._match(source, rows.loaded.digest.sha256)
        _compare(place, stored, count_development(rows), {"checked"})

    def _baseline(self, name: str, stored: Baseline, given: typed.Baseline | None, now: "Requests | None") -> None:
        place = ("evaluations", name, "baseline")
        source = self._source("baseline", name)
        if source is None:
            _compare_typed(place, stored, given, {"counts", "slices", "risk_coverage", "paired"})
        elif given is None:
            raise _another_file(source)
        elif source.format == EARLIER_RECORD:
            self._compare_counted(place, stored, self._baseline_in_record(source, stored, given))
        else:
            self._compare_counted(place, stored, self._baseline_in_rows(source, stored, given, now))

    def _baseline_in_record(self, source: Source, stored: Baseline, given: typed.Baseline) -> Baseline:
        if given.record is None:
            raise _another_file(source)
        name = str(source.evaluation)
        place = ("evaluations", name, "baseline", "record")
        record = self.files.record(given.record, place)
        self._match(source, record.id)
        evaluation = self.record.bundle.evaluations[name]
        now = Tested(evaluation.dataset.name, rows_source(self.record.evidence, name), evaluation.reading)
        return as_baseline(evaluation_in(record.content, name, place), now, stored.name, stored.unchanged)

    def _baseline_in_rows(
        self, source: Source, stored: Baseline, given: typed.Baseline, now: "Requests | None"
    ) -> Baseline:
        from releaserecord.counting.rows.baseline.rows import SideBySide, inherited_from

        if now is None or given.rows is None:
            raise _another_file(source)
        instructions = inherited_from(now).as_run_with(stored.abstention, stored.cutoff).filtered(given.where)
        before = self._read(source, given.rows, instructions)
        gates = self.record.bundle.evaluations[str(source.evaluation)].gates
        sides = SideBySide(now, before, stored.name, stored.abstention, stored.cutoff, stored.unchanged, gates)
        return sides.baseline(_results_of(before))

    def _compare_counted(self, place: Place, stored: Stored, fresh: Stored, keys: set[str] | None = None) -> None:
        """Compares what a file gives, as far as the record's format has it."""
        if self.record.format == 1:
            fresh = fresh.as_in_format_1()
        _compare(place, stored, fresh, keys)

    def _read(self, source: Source, name: str, instructions: Instructions) -> "Requests":
        from releaserecord.counting.rows.interpret.requests import interpret
        from releaserecord.counting.rows.load.file import load_rows

        file = load_rows(self.files.engine, self.files.rows(name), instructions)
        self._match(source, file.loaded.digest.sha256)
        return interpret(file)

    def _source(self, role: Role, evaluation: str | None) -> Source | None:
        for source in self.unmatched:
            if source.role == role and source.evaluation == evaluation:
                return source
        return None

    def _match(self, source: Source, sha256: str) -> None:
        if source.sha256 != sha256:
            raise _another_file(source)
        self.unmatched.remove(source)


def _instructions(stored: Evaluation, rows: Rows, record_format: int) -> Instructions:
    gated_classes = frozenset(name for gate in stored.gates for name in gate.classes)
    return Instructions(
        stored,
        rows.as_read_for(record_format),
        bool(stored.dataset.label_sample),
        gated_classes,
        is_format_1=record_format == 1,
        checks=stored.checks,
        measures=stored.measures,
        right_when=tuple(stored.right_when),
        gates=tuple(stored.gates),
    )


def _results_of(requests: "Requests") -> Results:
    from releaserecord.counting.rows.count.results import count_results
    from releaserecord.counting.rows.interpret.slicing import slice_columns, slice_requests

    return count_results(slice_requests(requests, slice_columns(requests)))


def _compare_typed(place: Place, stored: Stored, given: Model | None, keys: set[str]) -> None:
    """Counts that no file gave must be typed in the bundle as the record has them. No other key of `given` is read."""
    if given is None:
        raise _differs(place)
    for key in sorted(keys):
        if getattr(given, key) is None and getattr(stored, key) is not None:
            raise _differs((*place, key))
    others = {key: value for key, value in stored if key not in keys}
    _compare(place, stored, given.stored_as(type(stored), **others), keys)


def _compare(place: Place, stored: Stored, fresh: Stored, keys: set[str] | None = None) -> None:
    """Compares these keys, or all.

    Both sides are dumped with their empty keys. So a block that the record dropped is a difference, while an entry
    that a later version adds to a mapping, such as a new metric's group sizes, is none.
    """
    stored_json = stored.model_dump(mode="json", include=keys)
    fresh_json = fresh.model_dump(mode="json", include=keys)
    difference = next(differences(stored_json, fresh_json, place), None)
    if difference:
        raise _differs(difference.place)


def _differs(place: Place) -> NotAuthentic:
    return NotAuthentic(f"the evidence, counted again, differs from the record in `{place[0]}`, at `{dotted(place)}`")


def _another_file(source: Source) -> NotAuthentic:
    what: str = "joined file" if source.role == "joined" else source.role
    if source.evaluation is not None:
        what += f" of `{source.evaluation}`"
    return NotAuthentic(f"the file given as the {what} is not the one that the record was built from")
