"""Finds the rows that lack a name of their own. It serves for a queue's log too."""

from collections.abc import Iterator

import numpy as np

from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import SHOWN, Loaded
from releaserecord.problems import Problem, quoted


def repeated(engine: Engine, loaded: Loaded, view: str, key: str, shown: str, what: str) -> Iterator[Problem]:
    """The problems with the rows of `view` whose SQL `key` is another's too, or whose `shown` is empty.

    `what` is the word for `shown` in the message.
    """
    if _plainly_distinct(engine, view, key, shown):
        return
    empty = loaded.find(engine, view, f"tidy({shown}) = ''", shown)
    if empty:
        fix = f"give every row its {what}"
        yield loaded.problem("repeated-id", f"the {what} is empty", empty.rows, empty.total, fix)
    clashes = engine.all(
        f"SELECT min({shown}), min(row, 2), count(*) OVER () FROM {view} WHERE tidy({shown}) != '' "
        f"GROUP BY {key} HAVING count(*) > 1 ORDER BY min(row) LIMIT {SHOWN}"
    )
    if not clashes:
        return
    name, rows, total = clashes[0]
    (earlier, first_row), (file, second_row) = map(loaded.shard_of, rows)
    (first,), (second,) = earlier.lines([first_row]), file.lines([second_row])
    places = f"{loaded.unit}s {first} and {second}"
    if earlier is not file:
        places = f"{earlier.unit} {first} of {earlier.path} and {file.unit} {second} of {file.path}"
    message = f"the {what} {quoted([name])} is repeated, on {places}"
    if total > 1:
        others = dict.fromkeys(other for other, _, _ in clashes[1:])
        message += f", as are {total - 1:,} more, such as {quoted(others)}"
    yield Problem("repeated-id", message, file=str(file.path), line=second)


def _plainly_distinct(engine: Engine, view: str, key: str, shown: str) -> bool:
    """Sorting hashes clears a clean file much sooner than comparing its text. A cell that may be empty hashes to 0."""
    (hashes,) = engine.arrays(f"SELECT CASE WHEN {shown} > ' ~' THEN hash({key}) ELSE 0 END FROM {view}")
    hashes.sort()
    return bool(hashes.all() and not np.any(hashes[1:] == hashes[:-1]))
