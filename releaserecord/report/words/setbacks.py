"""What went against a system's earlier records, in words."""

from releaserecord.record.documents.history import Setback
from releaserecord.report.words.gate_sorts import gate_text

_MOST_GATES = 2


def setback_sentences(setbacks: list[Setback]) -> list[str]:
    """A sentence for each record, newest first. A rejection that stopped only an attempt comes after the rest."""
    by_record: dict[str, list[Setback]] = {}
    for setback in setbacks:
        by_record.setdefault(setback.record, []).append(setback)
    newest_first = list(reversed(by_record.values()))
    return [_sentence(of_record) for of_record in sorted(newest_first, key=_stopped_only_an_attempt)]


def _stopped_only_an_attempt(setbacks: list[Setback]) -> bool:
    return all(setback.what == "rejection" and not setback.of_a_review for setback in setbacks)


def _sentence(setbacks: list[Setback]) -> str:
    first = setbacks[0]
    subject = "An earlier review" if first.of_a_review else "An earlier record"
    return f"{subject} of version {first.version} {', and '.join(map(_what_happened, setbacks))}."


def _what_happened(setback: Setback) -> str:
    match setback.what:
        case "failed-review":
            words = f"failed{_on_which(setback)}"
        case "rejection":
            words = "was rejected"
        case "withdrawal":
            words = "was withdrawn"
        case "ended-acceptance":
            words = f"had its risk accepted, which ended on {setback.last_day}"
    if setback.reasons:
        return f"{words} (“{'”; “'.join(setback.reasons)}”)"
    return words


def _on_which(setback: Setback) -> str:
    gates = list(dict.fromkeys(gate_text(failed.gate) for failed in setback.failed))
    if not gates:
        return ""
    others = ", among others" if len(gates) > _MOST_GATES else ""
    return f" the requirement on {' and on '.join(gates[:_MOST_GATES])}{others}"
