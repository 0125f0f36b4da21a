"""Whose limits a record's are, and how a bundle falls short of the organisation's standards."""

import json
import re

from releaserecord.record.counted.bundle import Counted
from releaserecord.record.counted.gate import Gate
from releaserecord.record.standards import Lack, Shortfall, SystemStandards, answers_a_standard, standards_on
from releaserecord.report.words.prose import class_name

_PLAIN_WORD = re.compile(r"\w[\w.%-]*")


def whose_limits(counted: Counted, standards: SystemStandards | None) -> str:
    """For page 1 and the terminal. `standards` are those that the bundle was found to meet."""
    if not standards:
        return "The releasing team set these limits itself."
    required, own = [], []
    for name, evaluation in counted.evaluations.items():
        for gate in evaluation.gates:
            if answers_a_standard(gate, name, evaluation, standards):
                required.append(_subject(gate, name, counted))
            else:
                own.append(_subject(gate, name, counted))
    whose = "These limits follow the organisation's standard."
    if counted.review_queue:
        whose = "The organisation's standard sets the bar on all but the wait target."
    if own:
        covered = ", and on ".join(dict.fromkeys(required))
        whose = f"The organisation's standard sets the bar on {covered}. The team set the rest."
    return " ".join([whose, *_chosen_classes(counted, standards)])


def _subject(gate: Gate, evaluation: str, counted: Counted) -> str:
    terms = counted.evaluations[evaluation]
    words = [terms.worded(gate.definition, gate.classes[0] if gate.classes else None).meaning]
    if gate.metric is None:
        words = [f"“{gate.check or gate.measure}”"]
    if gate.classes:
        is_for_all = set(gate.classes) == set(terms.classes)
        words.append("for each class" if is_for_all else f"for {', '.join(map(class_name, gate.classes))}")
    if gate.each:
        words.append(f"by {gate.each}")
    if gate.where:
        words.append(f"in {', '.join(gate.where.values())}")
    if gate.is_against_baseline:
        words.append("against the current system")
    if len(counted.evaluations) > 1:
        words.append(f"({evaluation})")
    return " ".join(words)


def _chosen_classes(counted: Counted, standards: SystemStandards) -> list[str]:
    """A standard with no class follows `positive_class`, which the team could point at an easier class."""
    chosen = []
    for name, evaluation in counted.evaluations.items():
        follows_it = (each.definition.per_class and not each.classes for each in standards_on(name, standards))
        if evaluation.positive_class and any(follows_it):
            chosen.append(f"The team chose the class “{evaluation.positive_class}”.")
    return list(dict.fromkeys(chosen))


def shortfall_text(shortfall: Shortfall) -> str:
    """One clause, with no full stop."""
    if shortfall.lack is Lack.UNLISTED_SYSTEM:
        return f"the trust file's `standards` leave out the system `{shortfall.system}`"
    name = f"`{shortfall.evaluation}`"
    if shortfall.lack is Lack.OWN_SCOPE:
        return f"{name} has `{'.'.join(shortfall.keys)}`, but its standard does not put the same rows out of scope"
    if shortfall.standard is None:
        has = "a record may not show its value" if shortfall.lack is Lack.WITHHELD_VALUE else "the evaluation does not"
        return f"the standard for {name} has `{part_to_write(shortfall)}`, but {has}"
    split = "is not a regression suite" if shortfall.standard.split else "is only a regression suite"
    found = {
        Lack.NO_EVALUATION: "there is no such evaluation",
        Lack.OTHER_SPLIT: f"{name} {split}",
        Lack.NO_GATE: "it has no such gate",
        Lack.LOOSER_LIMIT: "its limit is looser",
    }
    return f"the standard for {name} is `{gate_to_write(shortfall.standard)}`, but {found[shortfall.lack]}"


def part_to_write(shortfall: Shortfall) -> str:
    """The standard's value, after its dotted key."""
    return f"{'.'.join(shortfall.keys)}: {_flow(shortfall.wanted)}"


def gate_to_write(gate: Gate) -> str:
    """A gate as one line of a bundle."""
    keys = {key: value for key, value in gate.to_json().items() if key not in ("why", "split")}
    if gate.definition.is_a_share:
        keys |= {key: f"{limit * 100:.12g}%" for key, limit in gate.limits.items()}
    return _flow(keys)


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, str) and _PLAIN_WORD.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=False)
