"""Refuses a bundle that does not meet the trust file's standards."""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.problems import Problem, dotted, refuse_if_any
from releaserecord.record.standards import (
    Lack,
    Shortfall,
    Standards,
    listed_for,
    shortfalls,
    standards_for,
    undefined_in,
)
from releaserecord.report.words.standards import gate_to_write, part_to_write, shortfall_text
from releaserecord.workflows.steps.counting import CountedBundle

_EXAMPLES = {"checks": "{expect: true}", "k": "NUMBER"}
_OR_ELSE = {"checks": ", or with its `at_least` or `at_most`", "measures": ", or with its `range`"}


def held_to(standards: Standards | None, found: CountedBundle) -> CountedBundle:
    """The bundle, with the standards that it meets. Raises `Refusal` if it falls short of any, or one is undefined."""
    system = found.counted.release.system
    with found.document.locating():
        refuse_if_any([*_undefined(system, standards), *map(_problem, shortfalls(found.counted, standards))])
    return replace(found, standards=standards_for(system, standards) or None)


def _undefined(system: str, standards: Standards | None) -> Iterator[Problem]:
    """Only a new record is refused for these. A trust file that has them still clears what it cleared."""
    for name, required in listed_for(system, standards):
        for keys in dict.fromkeys(undefined_in(required)):
            part = _EXAMPLES.get(keys[0], "UNIT")
            for key in reversed(keys[1:]):
                part = f"{{{key}: {part}}}"
            message = f"the trust file's standard for `{name}` has no `{dotted(keys)}`, so the team could choose it"
            fix = "have whoever keeps the trust file write that standard as a mapping, with `gates: […]` and "
            fix += f"`{keys[0]}: {part}`{_OR_ELSE.get(keys[0], '')}"
            yield Problem("no-standards", message, ("evaluations", name), fix)


def _way_to_the_part(shortfall: Shortfall) -> str:
    if shortfall.lack is Lack.OWN_SCOPE:
        return (
            "remove it, and those rows are judged too; or have whoever keeps the trust file add the same "
            "`out_of_scope` and `where`, and any `columns.eligible`, to the standard"
        )
    if shortfall.lack is Lack.WITHHELD_VALUE and "where" in shortfall.keys:
        return f"list `{shortfall.keys[-1]}` in `rows.publish`; if it holds ids or people, filter by another column"
    if shortfall.lack is Lack.WITHHELD_VALUE:
        return "use a short, plain name, in the bundle and in the standard"
    if shortfall.keys == ("rows",):
        return "count the evaluation from `rows`, and not from typed `counts`"
    way = f"make the test so, and write `{part_to_write(shortfall)}`"
    if shortfall.keys[::2] == ("measures", "over"):  # a quality is always over the answers
        way += f". If it is the `quality`, have the trust file's keeper add `quality: {shortfall.keys[1]}` there"
    return way


def _problem(shortfall: Shortfall) -> Problem:
    message = shortfall_text(shortfall)
    if shortfall.lack is Lack.UNLISTED_SYSTEM:
        return Problem("no-standards", message, ("release", "system"))
    if shortfall.standard is None:
        at = ("evaluations", str(shortfall.evaluation), *shortfall.keys)
        return Problem("below-standards", message, at, _way_to_the_part(shortfall))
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
