"""Tells someone who gave a handoff, where a record belongs, what to do instead."""

from pathlib import Path
from typing import Literal

from releaserecord import clock
from releaserecord.problems import NotAuthentic, Problem, Refusal
from releaserecord.record.documents.handoff import Handoff
from releaserecord.report.words.agreeing import steps_to_agree
from releaserecord.signing.folder import file_names, read_file
from releaserecord.verification.documents import read_alone

Job = Literal["approve", "collect", "add", "event", "handoff"]

_WHY_NOT: dict[Job, str] = {
    "approve": "nobody signs off a handoff: the queue's owner agrees as a role on the record",
    "collect": "a handoff takes no sign-offs: they are collected from copies of the record, into the record's folder",
    "add": "a handoff is never archived, as it holds request ids",
    "event": "only a record is deployed, retired or withdrawn",
    "handoff": "a new handoff is made from the record",
}


def refuse_a_handoff(path: Path, job: Job) -> None:
    """Raises `Refusal` if the path is a handoff's folder, PDF or HTML. Call it before asking who may do the job."""
    handoff = _handoff_at(path)
    if handoff is None:
        return
    fix = f"give the record that it was made from, whose id starts {handoff.record[:12]}"
    if job == "approve":
        steps = [f"{step.words}: `{step.typed}`" for step in steps_to_agree(handoff, clock.now().date())]
        fix += f". If you have no role yet: {'. '.join(steps)}"
    raise Refusal(Problem("not-a-record", f"{path} is a handoff, and {_WHY_NOT[job]}", fix=fix))


def _handoff_at(path: Path) -> Handoff | None:
    """Whatever cannot be read as one is left for the job's own verification to explain."""
    try:
        file = path / file_names(Handoff.name).html if path.is_dir() else path
        content = read_alone(file.name, read_file(file)) if file.is_file() else None
    except (NotAuthentic, Refusal, OSError):
        return None
    return content if isinstance(content, Handoff) else None
