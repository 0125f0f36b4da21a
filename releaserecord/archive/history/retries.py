"""Trying again: a gate that the same system did not pass on the same test cannot be judged again on easier terms.

A record of format 1 or 2 keeps the clearance that it had. It is held only to what entries of its time noted, and any
earlier record that it resembles is its own system.
"""

from collections.abc import Container, Iterator
from dataclasses import dataclass

from releaserecord.archive.history import older, same_system
from releaserecord.archive.history.attempt import NewRecord
from releaserecord.archive.history.definition import keys_changed
from releaserecord.archive.history.loosening import gates_loosened
from releaserecord.archive.history.misses import evidence_lost, known_for
from releaserecord.archive.history.remedies import Remedy, may_replace, remedies_for
from releaserecord.record.counted.gate import Gate
from releaserecord.record.documents.archive_entry import Attempt, EvaluationNote, Miss, RecordNote
from releaserecord.record.documents.history import Change, Likeness, Retry
from releaserecord.record.figures.assessment import Status
from releaserecord.record.same_test import same_file, same_test


@dataclass(frozen=True)
class _Tried:
    """One evaluation of an earlier record."""

    record: RecordNote
    name: str

    @property
    def note(self) -> EvaluationNote:
        return self.record.evaluations[self.name]

    @property
    def status(self) -> Status:
        """An entry of format 1 has only the whole record's verdict."""
        if self.record.statuses is None:
            return self.record.verdict
        return self.record.statuses[self.name]

    @property
    def misses(self) -> list[Miss]:
        """An entry of format 1 or 2 does not say which gates it missed."""
        return (self.record.misses or {}).get(self.name, [])

    @property
    def retries(self) -> list[Retry]:
        """The ways in which it was itself a retry."""
        return [retry for retry in self.record.retried or [] if retry.evaluation == self.name]

    @property
    def was_only_a_retry(self) -> bool:
        return bool(self.retries) and self.status != "fail"

    def retried_by(self, evaluation: str, changes: list[Change], same: Likeness | None) -> Retry:
        return Retry(
            evaluation=evaluation,
            record=self.record.record,
            version=self.record.version,
            earlier_evaluation=self.name,
            changes=list(dict.fromkeys(changes)),
            same=same,
        )


@dataclass(frozen=True)
class _Again:
    """An earlier evaluation, and the one in a new record that meets its test again."""

    tried: _Tried
    new: NewRecord
    name: str
    same: Likeness | None
    """None if the two are linked only through a retry between them."""
    misses: list[Miss]
    """Those that this same system missed. Empty where that cannot be told, and then every gate is concerned."""

    @property
    def note(self) -> EvaluationNote:
        return self.new.attempt.evaluations[self.name]

    @property
    def has_peoples_labels(self) -> bool:
        """Whether other labels have taken the judge's place. The same ones with no `judge` declared have not."""
        before, now = self.tried.note, self.note
        is_relabelled = (before.errors, before.graded) != (now.errors, now.graded)
        return not now.judged and (is_relabelled or not same_file(before, now))


def retries_of(records: list[RecordNote], new: NewRecord, reviews: Container[str], is_review: bool) -> list[Retry]:
    """For each evaluation of the new record that tries again: the first earlier record whose terms it eases.

    `reviews` are the ids of those that are reviews. Each review takes tests of its own, so none is dropped by another.
    """
    by_id = {record.record: record for record in records}
    found: list[Retry] = []
    met_again: list[_Again] = []
    for tried in _not_passed(records, new.attempt):
        successors = _successors(tried, new.attempt)
        if not (successors or is_review or tried.record.record in reviews):
            found += _dropped(tried, new)
        for name in successors:
            met_again += _by_the_same_system(tried, new, name, by_id)
    asked = _remedies_asked(met_again)
    found += [_compare(again, asked.get(again.name, set())) for again in met_again]
    return _one_for_each_evaluation([retry for retry in found if retry.changes])


def _one_for_each_evaluation(retries: list[Retry]) -> list[Retry]:
    """The first, which then concerns the gates of the later ones too."""
    first: dict[str, Retry] = {}
    for retry in retries:
        kept = first.setdefault(retry.evaluation, retry)
        more = [gate for gate in retry.gates if gate not in kept.gates]
        first[retry.evaluation] = kept.but(gates=kept.gates + more if kept.gates and retry.gates else [])
    return list(first.values())


def _not_passed(records: list[RecordNote], now: Attempt) -> Iterator[_Tried]:
    for record in records:
        if same_system.same_name(record, now):
            evaluations = (_Tried(record, name) for name in record.evaluations)
            yield from (tried for tried in evaluations if tried.status != "pass")


def _successors(tried: _Tried, now: Attempt) -> list[str]:
    """Where its test is met again. Several evaluations may share a test, so each goes first by its own name."""
    if _goes_on(tried.name, tried.record, now):
        return [tried.name]
    others = {name: note for name, note in now.evaluations.items() if name != tried.name}
    names = [name for name, note in others.items() if same_test(tried.note, note)]
    return [name for name in names if not _goes_on(name, tried.record, now)]


def _goes_on(name: str, before: Attempt, now: Attempt) -> bool:
    is_in_both = name in before.evaluations and name in now.evaluations
    return is_in_both and same_test(before.evaluations[name], now.evaluations[name])


def _is_gone(tried: _Tried, now: Attempt) -> bool:
    """A fresh test takes its place under the same name, or under a new one if it asks no less."""
    if tried.name in now.evaluations or _successors(tried, now):
        return False
    new = [note for name, note in now.evaluations.items() if name not in tried.record.evaluations]
    return all(any(gates_loosened(tried.name, tried.note, note)) for note in new)


def _dropped(tried: _Tried, new: NewRecord) -> list[Retry]:
    """An evaluation that is gone has no gates left to be unproven, so those that remain answer for it."""
    now = new.attempt
    if tried.was_only_a_retry or not _is_gone(tried, now):
        return []
    same = same_system.resemblance(tried.record, now) if new.is_older else same_system.likeness(tried.record, now)
    return [tried.retried_by(name, ["test-dropped"], same) for name in now.evaluations] if same else []


def _by_the_same_system(tried: _Tried, new: NewRecord, name: str, by_id: dict[str, RecordNote]) -> list[_Again]:
    """A retry stands for what it tried again too, so that small steps cannot lead away from that."""
    again = _met_again(tried, new, name)
    if again.same is None:
        return []
    retries = [retry for retry in tried.retries if "test-dropped" not in retry.changes]
    originals = [_Tried(by_id[retry.record], retry.earlier_evaluation) for retry in retries if retry.record in by_id]
    return [*(_met_again(original, new, name) for original in originals), again]


def _met_again(tried: _Tried, new: NewRecord, name: str) -> _Again:
    """Under another version, a real fix may leave some gates' results as they were. Only those are concerned."""
    if new.is_older:
        return _Again(tried, new, name, same_system.resemblance(tried.record, new.attempt), [])
    if same := same_system.unchanged_release(tried.record, new.attempt):
        return _Again(tried, new, name, same, tried.misses)
    before, now = tried.note, new.attempt.evaluations[name]
    if not tried.misses:
        is_same = same_system.same_results(before, now, older.totals_of(before), older.totals_of(now))
        return _Again(tried, new, name, "results" if is_same else None, [])
    evaluation = new.evaluations[name]
    unchanged = [
        miss
        for miss in tried.misses
        if same_system.same_results(before, now, miss.known, known_for(miss.gate, evaluation))
    ]
    return _Again(tried, new, name, "results" if unchanged else None, unchanged or tried.misses)


def _remedies_asked(met_again: list[_Again]) -> dict[str, set[Remedy]]:
    """Evaluation → what its earlier attempts were told. A retry could bring any advice on itself, so is left out."""
    asked: dict[str, set[Remedy]] = {}
    for again in met_again:
        if not again.tried.retries:
            asked.setdefault(again.name, set()).update(remedies_for(again.tried.misses))
    return asked


def _compare(again: _Again, asked: set[Remedy]) -> Retry:
    """It has no `changes` if the new evaluation is no easier."""
    tried = again.tried
    keys = _keys_changed(again, asked)
    changes: list[Change]
    if tried.retries:
        # Its terms were not allowed, so they bind nobody. Evidence on which it failed must still be kept.
        changes = [] if tried.was_only_a_retry or keys else _evidence_lost(again)
    else:
        changes = ["key-changed"] if keys else []
        changes += _gates_eased(again) + _evidence_lost(again)
        changes = changes or _not_comparable(again)
    return tried.retried_by(again.name, changes, again.same).but(keys=keys, gates=_concerned(again) if changes else [])


def _keys_changed(again: _Again, asked: set[Remedy]) -> list[str]:
    before, now = again.tried.note, again.note
    if not again.misses or before.definition is None or now.definition is None:
        return older.noted_keys_changed(before, now)
    if not again.has_peoples_labels:
        asked = {remedy for remedy in asked if "labels" not in remedy.replace}
    return keys_changed(before.definition, now.definition, asked)


def _gates_eased(again: _Again) -> list[Change]:
    before, now = again.tried.note, again.note
    has_a_new_gate = any(gate not in before.gates for gate in now.gates)
    changes: list[Change] = []
    for eased in gates_loosened(again.name, before, now):
        if eased.now is not None:
            changes.append("limit-looser")
        elif not (has_a_new_gate and _could_not_be_judged(eased.gate, again.tried)):
            changes.append("gate-gone")
    return changes


def _could_not_be_judged(gate: Gate, tried: _Tried) -> bool:
    """Whether the advice was to put another gate in its place."""
    misses = [miss for miss in tried.misses if _judges(gate, miss, tried.note) and gate.limit == miss.gate.limit]
    return bool(misses) and all(may_replace(miss, "gate") for miss in misses)


def _evidence_lost(again: _Again) -> list[Change]:
    if not again.misses:
        return older.totals_lost(again.tried.note, again.note)
    is_relabelled = again.has_peoples_labels and any(may_replace(miss, "labels") for miss in again.misses)
    lost: list[Change] = []
    for miss in again.misses:
        known = miss.known
        if may_replace(miss, "audit"):
            known = known.but(audited=0, audit_errors=0, audit_shortfall=0)
        if is_relabelled and miss.status == "unproven" and miss.gate.metric:
            known = known.but(audited=0, failures=known.audit_errors, audit_errors=0, shortfall=0)
        lost += evidence_lost(known, known_for(miss.gate, again.new.evaluations[again.name]))
    return lost


def _not_comparable(again: _Again) -> list[Change]:
    """What the entries of formats 1 and 2 cannot show to be harmless."""
    tried, now = again.tried, again.new.attempt
    if again.new.is_older and any(_is_gone(_Tried(tried.record, name), now) for name in tried.record.evaluations):
        return ["evaluation-gone"]
    has_only_a_file = tried.note.requests is None and bool(tried.note.digests)
    if tried.status == "fail" and has_only_a_file and not same_file(tried.note, again.note):
        return ["rows-not-comparable"]
    return []


def _concerned(again: _Again) -> list[Gate]:
    """The new gates on what was missed. Empty, which means all, if one of those has none."""
    concerned: list[Gate] = []
    for miss in again.misses:
        gates = [gate for gate in again.note.gates if _judges(gate, miss, again.note)]
        if not gates:
            return []
        concerned += [gate for gate in gates if gate not in concerned]
    return concerned


def _judges(gate: Gate, miss: Miss, note: EvaluationNote) -> bool:
    """Whether one of the note's gates is on the figure that was missed, with whatever limit."""
    return gate.with_limit(miss.gate.limit).is_at_least_as_strict_as(miss.gate, note.slices or {})
