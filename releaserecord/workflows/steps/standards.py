"""Refuses a bundle that does not meet the trust file's standards."""

from dataclasses import replace

from releaserecord.problems import Problem, refuse_if_any
from releaserecord.record.standards import Lack, Shortfall, Standards, shortfalls, standards_for
from releaserecord.report.words.standards import gate_to_write, shortfall_text
from releaserecord.workflows.steps.counting import CountedBundle


def held_to(standards: Standards | None, found: CountedBundle) -> CountedBundle:
    """The bundle, with the standards that it meets. Raises `Refusal` if it falls short of any."""
    with found.document.locating():
        refuse_if_any([_problem(shortfall) for shortfall in shortfalls(found.counted, standards)])
    return replace(found, standards=standards_for(found.counted.release.system, standards) or None)


def _problem(shortfall: Shortfall) -> Problem:
    message = shortfall_text(shortfall)
    if shortfall.standard is None:
        return Problem("no-standards", message, ("release", "system"))
    name, gate = str(shortfall.evaluation), f"`{gate_to_write(shortfall.standard)}`"
    if shortfall.lack is Lack.NO_EVALUATION:
        return Problem("below-standards", message, ("evaluations",), f"name an evaluation `{name}`, and give it {gate}")
    if shortfall.lack is Lack.OTHER_SPLIT:
        fix = "run the sort of test that the standard is for; one for a regression suite says `split: regression`"
        return Problem("below-standards", message, ("evaluations", name, "dataset", "split"), fix)
    if shortfall.looser_gate is None:
        return Problem("below-standards", message, ("evaluations", name, "gates"), f"add the gate {gate}")
    place = ("evaluations", name, "gates", shortfall.looser_gate)
    return Problem("below-standards", message, place, f"write {gate}, or a stricter limit")
