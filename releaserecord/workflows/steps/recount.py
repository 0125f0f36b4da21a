"""Counts a record's files again, for `verify --evidence`.

The given bundle says where the files are, and how their columns and words map. They are counted under the record's own
terms, and no rule for a new release runs, so that a later rule cannot reach an old record.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import zip_longest
from pathlib import Path

from releaserecord.bundle.keys import evaluation as typed
from releaserecord.bundle.keys.base import Broken, Model
from releaserecord.bundle.keys.rows import Rows
from releaserecord.bundle.parsing.load import Input
from releaserecord.counting.files import digest_of
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.counting.shards import paths_of
from releaserecord.problems import NotAuthentic, Place, Refusal, dotted
from releaserecord.record.base import FORMAT, LAST_FORMAT_WITH_OTHER_RULES, Stored
from releaserecord.record.counted.evaluation import Evaluation, Results
from releaserecord.record.counted.queue import ReviewQueue
from releaserecord.record.counted.terms import Terms
from releaserecord.record.differences import Difference, differences
from releaserecord.record.documents.record import EARLIER_RECORD, Record, Role, Source
from releaserecord.workflows.steps.evaluation_files import BaselinePlan, EvaluationFiles, OtherRows, Plan
from releaserecord.workflows.steps.mends import is_mended
from releaserecord.workflows.steps.open_bundle import OpenBundle, open_bundle

_RESULTS = set(Results.model_fields)
_ORDER = ("rows", "joined", "development", "baseline", "queue log")
"""That in which `EvaluationFiles` lists its sources."""


def recount(record: Record, given: Input, trust: str | Path | None) -> OpenBundle:
    """Raises NotAuthentic unless the bundle's files are the record's sources, and give the record's counts.

    Raises Refusal if a file cannot be read, or a key that is needed to read it is broken. The bundle that is returned
    is closed, and says which files were read.
    """
    counted = record.bundle
    with open_bundle(given, trust) as opened, opened.document.locating():
        if any(source.format == EARLIER_RECORD for source in record.evidence):
            opened.first_counted_at = datetime.fromisoformat(record.issued_at)
        again = _Recount(opened, record)
        try:
            for name, evaluation in counted.evaluations.items():
                again.plan(name, evaluation)
            for name, evaluation in counted.evaluations.items():
                again.evaluation(name, evaluation)
            if counted.review_queue:
                again.queue(counted.review_queue)
            again.artifacts()
        except Broken:
            raise Refusal(*opened.problems) from None
        again.require_every_source()
    return opened


class _Recount:
    """Each public method takes one part of the record, and raises NotAuthentic unless the evidence gives it again."""

    def __init__(self, opened: OpenBundle, record: Record) -> None:
        self.opened = opened
        self.record = record
        self.unmatched = list(record.evidence)
        self.files: dict[str, EvaluationFiles] = {}

    def plan(self, name: str, stored: Evaluation) -> None:
        """Finds an evaluation in the evidence. All are found before any is counted, as they may share a file."""
        given = self.opened.bundle.evaluations.get(name)
        if given is None:
            raise NotAuthentic(f"the evidence lacks the record's evaluation `{name}`")
        plan = _plan(name, stored, given, self._sources_of(name), self.record.format)
        self.files[name] = EvaluationFiles(self.opened, plan, self.files)

    def evaluation(self, name: str, stored: Evaluation) -> None:
        """Its own results, its development rows and its baseline."""
        given, files, sources = self.opened.bundle.evaluations[name], self.files[name], self._sources_of(name)
        place = ("evaluations", name)
        # A key that a later rule refuses cannot be compared, and is not needed.
        with suppress(Broken):
            _compare(place, stored, given.terms(), set(Terms.model_fields) - {"has_lists"})
        self._match_files(files, sources)

        if files.results:
            self._compare_counted(place, stored, files.results, _RESULTS, files)
            _compare(place, stored, files.with_judges(stored), {"checks", "measures"})
            self._compare_digests(files, sources[0])
        else:
            _compare_typed(place, stored, given, _RESULTS)
        if stored.development and files.development:
            _compare((*place, "development"), stored.development, files.development, {"checked"})
        elif stored.development:
            _compare_typed((*place, "development"), stored.development, given.development, {"checked"})
        if stored.baseline and files.baseline:
            self._compare_counted((*place, "baseline"), stored.baseline, files.baseline, None, files)
        elif stored.baseline:
            typed_keys = {"counts", "slices", "risk_coverage", "paired"}
            _compare_typed((*place, "baseline"), stored.baseline, given.baseline, typed_keys)

    def queue(self, stored: ReviewQueue) -> None:
        """What its log showed, or what was typed in place of a log."""
        given = self.opened.bundle.review_queue
        source = next((source for source in self.unmatched if source.role == "queue log"), None)
        if source is None:
            _compare_typed(("queue",), stored, given, {"observed", "unresolved"})
            return
        if given is None or given.log is None:
            raise _another_file(source)
        log = self.opened.log(given.log.as_read_for(self.record.format), stored.but(observed=None))
        self._match(source, "queue log", [log.loaded.digest.sha256])
        self._compare_counted(("queue",), stored, stored.but(observed=log.observed()), {"observed"}, None)

    def artifacts(self) -> None:
        """The released files, by their digests."""
        given = filter(None, map(self.opened.artifact, self.opened.bundle.release.artifacts))
        if {artifact.sha256 for artifact in given} != {artifact.sha256 for artifact in self.record.artifacts}:
            raise _differs(("release", "artifacts"))

    def require_every_source(self) -> None:
        """No file that the record names may be left over."""
        if self.unmatched:
            raise _another_file(self.unmatched[0])

    def _sources_of(self, name: str) -> list[Source]:
        sources = [source for source in self.record.evidence if source.evaluation == name]
        return sorted(sources, key=lambda source: _ORDER.index(source.role))

    def _match_files(self, files: EvaluationFiles, stored: list[Source]) -> None:
        """Another file may well be refused as unfit. It is then better to say that it is another."""
        try:
            found = [(source.role, _digests_in(source)) for source in files.sources()]
        except Refusal:
            tables = [source for source in stored if source.format != EARLIER_RECORD]
            self._match_each(files.plan, tables, list(self._digests_of(files.plan)))
            raise
        self._match_each(files.plan, stored, found)
        for source, fresh in zip(stored, files.sources(), strict=True):
            if source.sha256 != fresh.sha256:
                raise _another_file(source)

    def _digests_of(self, plan: Plan) -> Iterator[tuple[Role, list[str]]]:
        for role, name in plan.tables():
            yield role, [digest_of(path).sha256 for path in paths_of(self.opened.files_of(name))]

    def _match_each(self, plan: Plan, stored: list[Source], found: list[tuple[Role, list[str]]]) -> None:
        for source, file in zip_longest(stored, found):
            if source is None or (file and file[0] == "joined" != source.role):
                raise _differs((*plan.place, "rows", "join"))
            if file is None:
                raise _another_file(source)
            self._match(source, *file)

    def _match(self, source: Source, role: Role, digests: list[str]) -> None:
        if source.role != role:
            raise _another_file(source)
        if _digests_in(source) != digests:
            raise _other_files(source, digests) if source.parts or digests[1:] else _another_file(source)
        self.unmatched.remove(source)

    def _compare_digests(self, files: EvaluationFiles, stored: Source) -> None:
        """An archive knows the test by them. Format 1 has no sample of ids."""
        if self.record.format == 1 or (fresh := files.rows_with_digests) is None:
            return
        if stored.id_sample != fresh.id_sample:
            raise _differs((*files.plan.place, "sketch"))
        if stored.row_digests != fresh.row_digests:
            raise _differs((*files.plan.place, "marks"))
        if self.record.format > LAST_FORMAT_WITH_OTHER_RULES and stored.right_ids != fresh.right_ids:
            raise _differs((*files.plan.place, "right_ids"))

    def _compare_counted(
        self, place: Place, stored: Stored, fresh: Stored, keys: set[str] | None, files: EvaluationFiles | None
    ) -> None:
        """Compares what a file gives, as far as the record's format has it."""
        if self.record.format < FORMAT:
            fresh = fresh.as_in_format(self.record.format)
        for difference in _differences(stored, fresh, keys):
            if self.record.format > LAST_FORMAT_WITH_OTHER_RULES or not is_mended(difference, files):
                raise _differs((*place, *difference.place))


def _plan(name: str, stored: Evaluation, given: typed.Evaluation, sources: list[Source], record_format: int) -> Plan:
    """The record says which files to count, and under which terms. No other key of `given` is read."""
    formats = {source.role: source.format for source in sources}
    rows = development = baseline = None
    if "rows" in formats and given.rows:
        rows = _instructions(stored, given.rows, record_format)
    if "development" in formats and stored.development and given.development and given.development.rows:
        development = OtherRows(given.development.rows, given.development.where)
    if "baseline" in formats and stored.baseline and given.baseline:
        old, files = stored.baseline, given.baseline
        baseline = BaselinePlan(old.name, old.unchanged, old.abstention, old.cutoff, rows=None, record=None)
        if formats["baseline"] == EARLIER_RECORD:
            baseline = replace(baseline, record=files.record)
        elif files.rows:
            baseline = replace(baseline, rows=OtherRows(files.rows, files.where, files.out_of_scope))
    return Plan(name, stored.dataset.name, rows, development, baseline)


def _instructions(stored: Evaluation, rows: Rows, record_format: int) -> Instructions:
    gated_classes = frozenset(name for gate in stored.gates for name in gate.classes)
    return Instructions(
        stored,
        rows.as_read_for(record_format),
        bool(stored.dataset.label_sample),
        gated_classes,
        is_recount=True,
        is_format_1=record_format == 1,
        checks=stored.checks,
        measures=stored.measures,
        right_when=tuple(stored.right_when),
        gates=tuple(stored.gates),
        sent_to_people=tuple(stored.sent_to_people or ()),
    )


def _compare_typed(place: Place, stored: Stored, given: Model | None, keys: set[str]) -> None:
    """Counts that no file gave must be typed in the bundle as the record has them. No other key of `given` is read."""
    if given is None:
        raise _differs(place)
    for key in sorted(keys):
        if getattr(given, key) is None and getattr(stored, key) is not None:
            raise _differs((*place, key))
    others = {key: value for key, value in stored if key not in keys}
    _compare(place, stored, given.stored_as(type(stored), **others), keys)


def _compare(place: Place, stored: Stored, fresh: Stored, keys: set[str]) -> None:
    if difference := next(_differences(stored, fresh, keys), None):
        raise _differs((*place, *difference.place))


def _differences(stored: Stored, fresh: Stored, keys: set[str] | None) -> Iterator[Difference]:
    """In these keys, or in all.

    Both sides are dumped with their empty keys. So a block that the record dropped is a difference, while an entry
    that a later version adds to a mapping, such as a new metric's group sizes, is none.
    """
    return differences(stored.model_dump(mode="json", include=keys), fresh.model_dump(mode="json", include=keys))


def _differs(place: Place) -> NotAuthentic:
    return NotAuthentic(f"the evidence, counted again, differs from the record in `{place[0]}`, at `{dotted(place)}`")


def _digests_in(source: Source) -> list[str]:
    return source.parts or [source.sha256]


def _another_file(source: Source) -> NotAuthentic:
    return NotAuthentic(f"the file given as the {_what(source)} is not the one that the record was built from")


def _other_files(source: Source, given: list[str]) -> NotAuthentic:
    stored = Counter(_digests_in(source))
    missing, added = (stored - Counter(given)).total(), (Counter(given) - stored).total()
    how = f"{missing:,} missing, {added:,} added" if missing or added else "their names put them in another order"
    return NotAuthentic(
        f"the files given as the {_what(source)} are not the {stored.total():,} that the record was built from: {how}"
    )


def _what(source: Source) -> str:
    what: str = "joined file" if source.role == "joined" else source.role
    if source.evaluation is not None:
        what += f" of `{source.evaluation}`"
    return what
