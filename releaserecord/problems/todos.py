"""A bundle's placeholders, which are told as one list, as each has the same cause and the same help."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from releaserecord.problems import Problem, dotted


class Told(NamedTuple):
    """A problem as it is told to a person."""

    problem: Problem
    places: Sequence[str] = ()
    """If it stands for several: a line for each block of the bundle, with the keys to fill in."""


def with_todos_gathered(problems: Sequence[Problem]) -> list[Told]:
    """One problem for all the placeholders, if there are several, and then the others in their order."""
    todos = [problem for problem in problems if _is_todo(problem)]
    if len(todos) < 2 or any(todo.file != todos[0].file for todo in todos):
        return [Told(problem) for problem in problems]
    message = f"{len(todos):,} values are still to be filled in"
    gathered = replace(todos[0], message=message, place=(), line=None, fix="fill each in")
    return [Told(gathered, _by_block(todos)), *(Told(problem) for problem in problems if not _is_todo(problem))]


def _is_todo(problem: Problem) -> bool:
    return problem.code == "placeholder" and problem.fix is None and bool(problem.place)


def _by_block(todos: list[Problem]) -> list[str]:
    blocks: dict[str, list[Problem]] = {}
    for todo in todos:
        blocks.setdefault(dotted(todo.place[: _depth_of_block(todo)]), []).append(todo)
    lines = []
    for block, within in blocks.items():
        keys = ", ".join(dotted(todo.place[_depth_of_block(todo) :]) for todo in within)
        where = f" (from line {within[0].line})" if within[0].line else ""
        lines.append(f"{block or 'the top level'}{where}: {keys}")
    return lines


def _depth_of_block(todo: Problem) -> int:
    """A block is a key of the top level, or of an evaluation."""
    deepest = 3 if todo.place[0] == "evaluations" else 1
    return min(deepest, len(todo.place) - 1)
