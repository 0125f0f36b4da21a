"""Words the choice of a threshold or a cutoff."""

import json
from dataclasses import dataclass

from pydantic import JsonValue

from releaserecord.assess.threshold import Candidate, Choice, Job
from releaserecord.record.counted.terms import Accept, Terms
from releaserecord.report.words import digits


@dataclass(frozen=True)
class ThresholdReport:
    """A table of the candidates, what it means, and any lines of YAML to paste into the bundle."""

    columns: list[str]
    rows: list[list[str]]
    notes: list[str]
    to_paste: list[str]


@dataclass(frozen=True)
class Picked:
    """A choice, and the question that it answers."""

    evaluation: str
    job: Job
    target: float | None
    """The risk to certify. None when the least cost was sought instead."""
    is_cutoff: bool
    one_per_group: bool
    choice: Choice

    @property
    def is_chosen(self) -> bool:
        return self.choice.chosen is not None

    @property
    def value(self) -> float | None:
        """The threshold or the cutoff. None if none was chosen, or every request may be answered."""
        return self.choice.chosen.threshold if self.choice.chosen else None

    def to_json(self) -> dict[str, JsonValue]:
        """The chosen candidate's keys are at the top level."""
        others = self.choice.to_json()
        chosen = others.pop("chosen") or {}
        if self.is_cutoff:
            chosen["cutoff"] = chosen["threshold"]
        return {**chosen, "evaluation": self.evaluation, "target": self.target, **others}

    def report(self, dataset: str) -> ThresholdReport:
        """`dataset` names the development rows. Whoever prints it must make users' text safe."""
        merit, chosen = "Certified" if self.target else "F1", self.choice.chosen
        cost = [f"Cost, {self.job.costs.unit}"] if self.job.costs else []
        return ThresholdReport(
            columns=["", _noun(self).title(), "Coverage", "Error rate", merit, *cost, "Reviewers"],
            rows=[_row(self, candidate) for candidate in self.choice.candidates],
            notes=_notes(self),
            to_paste=lines_to_paste(self.value, chosen.accept, self.job.terms, self.is_cutoff, dataset)
            if chosen
            else [],
        )

    def __repr__(self) -> str:
        found = f"{_noun(self)}={self.value!r}" if self.is_chosen else f"no {_noun(self)}"
        return f"Picked(evaluation={self.evaluation!r}, {found})"


def _noun(picked: Picked) -> str:
    return "cutoff" if picked.is_cutoff else "threshold"


def _row(picked: Picked, candidate: Candidate) -> list[str]:
    if picked.target:
        merit = digits.percent(candidate.bound, rounding=digits.UP, limit=picked.target)
    else:
        merit = digits.percent(candidate.f1)
    return [
        _mark(picked.choice, candidate),
        rule_text(candidate.threshold, candidate.accept),
        f"{digits.percent(candidate.coverage, candidate.eligible)} ({candidate.answered:,})",
        _risk(candidate),
        merit,
        *([] if candidate.cost is None else [digits.amount(candidate.cost)]),
        "–" if candidate.reviewers_needed is None else f"{candidate.reviewers_needed:,}",
    ]


def _mark(choice: Choice, candidate: Candidate) -> str:
    if candidate == choice.chosen:
        return "chosen"
    if candidate == choice.by_f1:
        return "best F1"
    return ""


def rule_text(value: float | None, accept: Accept) -> str:
    if value is None:
        return "answer all"
    return f"{accept.replace('_', ' ')} {value:.10g}"


def _risk(candidate: Candidate) -> str:
    if candidate.risk is None:
        return "undefined"
    return f"{digits.percent(candidate.risk, candidate.answered)} ({candidate.wrong + candidate.unlabelled:,})"


def _notes(picked: Picked) -> list[str]:
    notes = ["Unlabelled answers count as wrong."]
    if picked.one_per_group:
        notes.append("One row was drawn from each group.")
    if picked.target:
        notes.append(_certified_text(picked.choice, picked.target))
    else:
        notes.append(_cheapest_text(picked))
    if picked.is_chosen:
        notes.append(paste_note(picked.value, picked.evaluation))
    return notes


def _certified_text(choice: Choice, target: float) -> str:
    if choice.chosen:
        return f"With 95% confidence, the chosen threshold's risk is at most {digits.share(target)}."
    if choice.rows_needed:
        way_on = f"At the same rates, about {choice.rows_needed:,} labelled development rows would certify one."
    else:
        way_on = "No candidate's observed risk is below it, so more rows would not help."
    return f"No threshold is certified at {digits.share(target)}. {way_on}"


def _cheapest_text(picked: Picked) -> str:
    chosen, by_f1 = picked.choice.chosen, picked.choice.by_f1
    assert chosen and by_f1, "some candidate is always the cheapest, and some the best by F1"
    assert picked.job.costs and chosen.cost is not None and by_f1.cost is not None
    cost = f"{digits.amount(chosen.cost)} {picked.job.costs.unit}"
    return (
        f"The chosen {_noun(picked)} costs {cost} a request on these rows, with no guarantee for others. "
        f"F1 would have picked {rule_text(by_f1.threshold, by_f1.accept)}, "
        f"which costs {digits.amount(by_f1.cost)}."
    )


def paste_note(value: float | None, evaluation: str) -> str:
    """What to do with a value that was chosen."""
    if value is None:
        return "No threshold is needed. Write `abstention: never`, or the `rule` by which it abstains."
    return f"Paste this into the evaluation `{evaluation}`, then check it on the held-out set:"


def lines_to_paste(value: float | None, accept: Accept, terms: Terms, is_cutoff: bool, dataset: str) -> list[str]:
    if value is None:
        return []
    chosen_on = f"  chosen_on: {json.dumps(dataset)}"
    if is_cutoff:
        return ["cutoff:", f"  at_least: {value!r}", chosen_on]
    signal = json.dumps(terms.policy.signal or "score", ensure_ascii=False)
    return ["abstention:", f"  signal: {signal}", f"  threshold: {value!r}", f"  accept: {accept}", chosen_on]
