"""What an entry notes of its record, and what earlier entries say about a new one."""

import json
import re
from collections.abc import Iterator
from typing import Any

from releaserecord.archive.chain import Entry
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.model import Bundle
from releaserecord.bundle.scalars import duration, fold
from releaserecord.seal.verified import VerifiedRecord

Facts = dict[str, Any]


def facts_of(record: VerifiedRecord) -> Facts:
    return _describe(record.assessment.bundle, record.content["evidence"]) | {
        "record": record.id,
        "verdict": record.verdict,
        "status": record.clearance.status,
        "sign_offs": {sign_off.role: sign_off.decision for sign_off in record.sign_offs},
    }


def _describe(bundle: Bundle, evidence: list[Facts]) -> Facts:
    marks = {item["evaluation"]: [item["sha256"], *item["marks"]] for item in evidence if item["role"] == "rows"}
    return {
        "system": bundle.release.system,
        "version": bundle.release.version,
        "wait_target": bundle.review_queue.wait_target.to_json() if bundle.review_queue else None,
        "evaluations": {
            name: {
                "dataset": evaluation.dataset.name,
                "marks": marks.get(name, []),
                "policy": [
                    evaluation.policy.threshold,
                    evaluation.policy.accept,
                    evaluation.cutoff and evaluation.cutoff.at_least,
                ],
                "gates": list(_gates(evaluation)),
            }
            for name, evaluation in bundle.evaluations.items()
        },
    }


def _gates(evaluation: Evaluation) -> Iterator[Facts]:
    """One for each class, so that a class dropped from a list, or a new positive class, shows."""
    for gate in evaluation.gates:
        plain = {key: value for key, value in gate.to_json().items() if key not in ("class", "why")}
        yield from [plain | {"class": [name]} for name in evaluation.classes_of(gate)] or [plain]


def latest(entries: list[Entry]) -> list[Entry]:
    """Each record's newest entry, in the order in which the records were first added."""
    return list({entry.facts["record"]: entry for entry in entries}.values())


def history_of(entries: list[Entry], bundle: Bundle, evidence: list[Facts]) -> Facts:
    """The counted bundle's `history`."""
    now, records = _describe(bundle, evidence), [entry.facts for entry in latest(entries)]
    ours = [facts for facts in records if fold(facts["system"]) == fold(now["system"])]
    attempts = [facts for facts in ours if _version(facts) == _version(now)]
    # Building a version again must not hide what its first attempt loosened.
    recent = [facts for facts in ours if facts not in attempts][-1:] + attempts
    rejected = {entry.facts["record"] for entry in entries if "reject" in entry.facts["sign_offs"].values()}

    def policies(facts: Facts, evaluation: Facts) -> list[object]:
        """The thresholds under which a record used this evaluation's held-out set."""
        same_system = fold(facts["system"]) == fold(now["system"])
        return [other["policy"] for other in facts["evaluations"].values() if _same_set(evaluation, other, same_system)]

    return {
        "head": entries[-1].digest if entries else None,
        "records": len(ours),
        "attempts": len(attempts),
        "not_passed": sum(facts["verdict"] != "pass" for facts in attempts),
        "rejections": sum(facts["record"] in rejected for facts in attempts),
        "loosened": list(
            {json.dumps(item, sort_keys=True): item for facts in recent for item in _loosened(facts, now)}.values()
        ),
        "wait_target": next((f["wait_target"] for f in recent if _easier(f["wait_target"], now["wait_target"])), None),
        "uses": {
            name: sum(bool(policies(facts, item)) for facts in records) for name, item in now["evaluations"].items()
        },
        "swept": [
            name
            for name, item in now["evaluations"].items()
            if any((used := policies(facts, item)) and item["policy"] not in used for facts in attempts)
        ],
    }


def _version(facts: Facts) -> str:
    """A tag's `v2.4.0` is the version `2.4.0`."""
    return re.sub(r"^v(ersion|\.)? ?(?=[0-9])", "", facts["version"].casefold())


def _same_set(first: Facts, second: Facts, same_system: bool) -> bool:
    """Rows are recognised by their digests. Typed counts have only their name to go by."""
    if first["marks"] and second["marks"]:
        return not set(first["marks"]).isdisjoint(second["marks"])
    return same_system and fold(first["dataset"]) == fold(second["dataset"])


def _loosened(before: Facts, now: Facts) -> Iterator[Facts]:
    def split(gate: Facts) -> tuple[str, str, float]:
        rule = next(key for key in gate if key.endswith(("at_least", "at_most")))
        return fold(json.dumps(gate | {rule: None}, sort_keys=True)), rule, gate[rule]

    gone, added = (
        first["evaluations"].keys() - second["evaluations"].keys() for first, second in ((before, now), (now, before))
    )
    renamed = {gone.pop(): added.pop()} if len(gone) == len(added) == 1 else {}
    for name, evaluation in before["evaluations"].items():
        current = [split(gate) for gate in now["evaluations"].get(renamed.get(name, name), {}).get("gates", [])]
        for gate in evaluation["gates"]:
            subject, rule, limit = split(gate)
            strictest = max if rule == "at_least" else min
            new = strictest((value for other, _, value in current if other == subject), default=None)
            if new is None or strictest(new, limit) != new:
                yield {"evaluation": name, "gate": gate, "now": new}


def _easier(before: Facts | None, now: Facts | None) -> bool:
    if before is None or now is None:
        return before is not None
    longer = duration(now["within"]) > duration(before["within"])
    return longer or now["share"] < before["share"] or ("clock" in now and "clock" not in before)
