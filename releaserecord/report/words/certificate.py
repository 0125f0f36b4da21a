"""Words a threshold or a cutoff that was certified against an evaluation's own gates."""

from dataclasses import dataclass

from pydantic import JsonValue

from releaserecord.assess.certificate import Certificate, Tried
from releaserecord.assess.usable_gates import Unusable
from releaserecord.record.counted.evaluation import Evaluation
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.terms import Accept
from releaserecord.record.figures.assessment import GateResult, Status
from releaserecord.report.words import digits
from releaserecord.report.words.gate_sorts import gate_text, wording_of
from releaserecord.report.words.gate_sorts.wording import with_scope
from releaserecord.report.words.reasons import gate_reason
from releaserecord.report.words.threshold import ThresholdReport, lines_to_paste, paste_note, rule_text

_WHY = {
    Unusable.UNCHANGED: "no {} changes it",
    Unusable.BY_SLICE: "it is by slice, and a {} is certified for the whole set",
    Unusable.AGAINST_BASELINE: "it needs the baseline's results on these rows",
    Unusable.FACT: "it is a fact about the held-out set alone",
    Unusable.NEEDS_REVIEW: "nobody has reviewed the requests that another {} would pass on",
    Unusable.OPINION: "it is a judge's opinion, and no {} is certified on a judge's word",
    Unusable.ENRICHED: "an enriched set changes this figure, and it cannot be carried over to real traffic",
}
_MARKS: dict[Status, str] = {"pass": "✓", "unproven": "?", "fail": "✗"}


@dataclass(frozen=True)
class Certified:
    """A certificate, and the question that it answers."""

    evaluation: str
    asked: Evaluation
    """With only the gates that were taken into account."""
    is_cutoff: bool
    not_used: list[tuple[Gate, Unusable]]
    is_reviewed: bool
    certificate: Certificate

    @property
    def is_chosen(self) -> bool:
        return self.certificate.chosen is not None

    @property
    def value(self) -> float | None:
        """The threshold or the cutoff. None if none was chosen, or every request may be answered."""
        return self.certificate.chosen.threshold if self.certificate.chosen else None

    @property
    def accept(self) -> Accept:
        return "at_least" if self.is_cutoff else self.asked.policy.accept

    @property
    def noun(self) -> str:
        return "cutoff" if self.is_cutoff else "threshold"

    def to_json(self) -> dict[str, JsonValue]:
        """The chosen candidate's keys are at the top level."""
        others = self.certificate.to_json()
        chosen = others.pop("chosen") or {}
        if chosen:
            chosen |= {"accept": self.accept, self.noun: self.value}
        others["conflict"] = [self.asked.gates[index].to_json() for index in self.certificate.conflict]
        others["not_used"] = [{"gate": gate.to_json(), "reason": why.value} for gate, why in self.not_used]
        return {**chosen, "evaluation": self.evaluation, **others}

    def report(self, dataset: str) -> ThresholdReport:
        """`dataset` names the development rows. Users' text is as they typed it."""
        notes = [_key(self.certificate), _finding(self)]
        notes += [f"Not taken into account: {unusable_text(*one, self.noun)}." for one in self.not_used]
        if self.is_reviewed:
            notes.append("Not taken into account: the review queue, which `check` judges.")
        if self.is_chosen:
            notes.append(paste_note(self.value, self.evaluation))
        return ThresholdReport(
            columns=["", self.noun.title(), *map(self._title, self.asked.gates)],
            rows=[_row(self, tried) for tried in self.certificate.candidates],
            notes=notes,
            to_paste=lines_to_paste(self.value, self.accept, self.asked, self.is_cutoff, dataset),
        )

    def _title(self, gate: Gate) -> str:
        others = [name for name in gate.classes if name != self.asked.positive_class]
        return with_scope(wording_of(gate).title(), *others)

    def __repr__(self) -> str:
        found = f"{self.noun}={self.value!r}" if self.is_chosen else f"no {self.noun}"
        return f"Certified(evaluation={self.evaluation!r}, {found})"


def unusable_text(gate: Gate, why: Unusable, noun: str) -> str:
    return f"{gate_text(gate)}, as {_WHY[why].format(noun)}"


def _key(certificate: Certificate) -> str:
    confidence = digits.percent(1 - certificate.alpha, 10_000, digits.DOWN)
    return f"✓ passes, ? is unproven and ✗ fails. Each bound is at {confidence}, to allow for trying many values."


def _row(found: Certified, tried: Tried) -> list[str]:
    mark = "certified" if tried.status == "pass" else ""
    if tried == found.certificate.chosen:
        mark = "chosen"
    return [mark, rule_text(tried.threshold, found.accept), *(_cell(found, result) for result in tried.gates)]


def _cell(found: Certified, result: GateResult) -> str:
    observed = wording_of(result, found.asked).observed(result)
    if not observed.worst:
        return f"{_MARKS[result.status]} {observed.figure}"
    counts = observed.figure.counts if result.rate and not result.projected else ""
    return f"{_MARKS[result.status]} {observed.bound} ({counts or observed.figure.lead})"


def _finding(found: Certified) -> str:
    certificate, noun = found.certificate, found.noun
    if certificate.chosen:
        gates = "; ".join(map(gate_text, found.asked.gates))
        return f"With 95% confidence, the chosen {noun} meets: {gates}."
    gates = " and ".join(gate_text(found.asked.gates[index]) for index in certificate.conflict)
    together = {1: "", 2: "both "}.get(len(certificate.conflict), "all of ")
    if not certificate.more_rows_may_help:
        way_on = "More rows are unlikely to help: improve the system, or change a limit."
        return f"No {noun} is certified. None that was tried meets {together}{gates}, even as observed. {way_on}"
    return f"No {noun} is certified. None that was tried is shown to meet {together}{gates}. {_way_on(found)}"


def _way_on(found: Certified) -> str:
    """What keeps the nearest candidate from passing, of those whose observed figures could meet every limit."""
    open_ones = [one for one in found.certificate.candidates if one.status == "unproven"]
    nearest = min(open_ones, key=lambda one: sum(gate.reason is not None for gate in one.gates))
    for gate, result in zip(found.asked.gates, nearest.gates, strict=True):
        if result.reason:
            return f"For {gate_text(gate)}: {gate_reason(result, found.asked)}."
    return "Some could meet every limit as observed, so more labelled development rows may certify one."
