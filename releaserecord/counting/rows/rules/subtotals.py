"""The rule against totals in a table of counts. A total is a value whose counts, outcome by outcome, add up others'."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction

from releaserecord.bundle.privacy import why_private
from releaserecord.counting.readers.tables.grid import TOTAL
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.problems import Problem, quoted

Sizes = Counter[int]
"""An outcome's index → requests."""

_MOST_VALUES = 2_000
"""A total is among the largest values of its column, so no others are fetched."""
_MOST_LEVELS = 8
_TOO_MANY_FOR_CHANCE = 20
_LIKE_A_TOTAL = re.compile(rf"{TOTAL}|\(?(all|any)\b.*|null|")


def no_row_adds_up_others(requests: Requests) -> Iterator[Problem]:
    """A subtotal, or a level of a ROLLUP or a CUBE, would count its requests again."""
    if not requests.has("count") or requests.instructions.rows.subtotals == "none":
        return
    loaded = requests.loaded
    for column in (*requests.spellings, "leftmost"):
        if column not in loaded.found:
            continue
        values = _sizes_by_value(requests, column)
        totals = _grand_totals(requests, values) or _section_totals(values)
        listed = requests.engine.constants({"word": "VARCHAR"}, ([total] for total in totals))
        found = loaded.find(requests.engine, requests.kept_rows, f"fold({column}) IN (FROM {listed})", column)
        if found:
            name = requests.engine.value(f"SELECT {column} FROM {loaded.view} WHERE row = ?", min(found.rows))
            shown = quoted([name]) if name.strip() else "empty"
            if why_private(name):
                shown = "text that may be private"
            message = f"the rows where `{loaded.column(column)}` is {shown} are totals of other rows, not requests"
            fix = "remove the totals and subtotals; if the counts add up by coincidence, write `rows.subtotals: none`"
            yield loaded.problem("bad-table", message, found.rows, found.total, fix)
            return


def _sizes_by_value(requests: Requests, column: str) -> dict[str, Sizes]:
    """The folded values, in the order of the file."""
    sql = f"""WITH cells AS (
            SELECT fold({column}) AS value, outcome_index, sum(n) AS n, min(row) AS row
            FROM {requests.kept_rows} WHERE n > 0 GROUP BY 1, 2)
        SELECT value, outcome_index, n FROM cells
        WHERE value IN (SELECT value FROM cells GROUP BY 1 ORDER BY sum(n) DESC, 1 LIMIT ?) ORDER BY row"""
    values: dict[str, Sizes] = defaultdict(Counter)
    for value, outcome_index, n in requests.engine.all(sql, _MOST_VALUES):
        values[value][outcome_index] = n
    return values


def _grand_totals(requests: Requests, values: dict[str, Sizes]) -> list[str]:
    """The values that count the whole table again."""
    sql = f"SELECT outcome_index, sum(n) FROM {requests.sums} WHERE kept AND n > 0 GROUP BY 1"
    whole: Sizes = Counter(dict(requests.engine.all(sql)))
    # A total over the outcomes too has an empty outcome, so only those that are right or wrong must add up one by one.
    judged = {index for index in whole if requests.outcomes[index].right is not None}
    totals = []
    for value, sizes in values.items():
        if judged.isdisjoint(sizes):
            ratios = {Fraction(whole.total() - sizes.total(), sizes.total())}
        elif judged <= sizes.keys():
            ratios = {Fraction(whole[index] - sizes[index], sizes[index]) for index in judged}
        else:
            continue
        if len(ratios) == 1 and _is_past_chance(value, ratios.pop(), values):
            totals.append(value)
    return totals


def _is_past_chance(value: str, rest_over_value: Fraction, values: dict[str, Sizes]) -> bool:
    """Each level of a ROLLUP counts every request once more, so one side is a whole multiple of the other.

    Slices of equal size are such multiples too, so anything but a plain sum needs some further sign.
    """
    sides = sorted(rest_over_value.as_integer_ratio())
    if sides[0] != 1 or sides[1] > _MOST_LEVELS:
        return False
    sizes = values[value]
    others = [other for name, other in values.items() if name != value]
    if rest_over_value == 1:
        return len(others) > 1 or _is_total_of_one(value, sizes)
    if sizes in others:
        return False
    if _LIKE_A_TOTAL.fullmatch(value):
        return len(sizes) > 1 or sizes.total() >= _TOO_MANY_FOR_CHANCE
    return _is_no_coincidence(sizes, others)


def _is_total_of_one(value: str, sizes: Sizes) -> bool:
    """The total of a single slice looks like a second slice of the same size, so here only its name can tell."""
    if re.fullmatch(TOTAL, value):
        return True
    return len(sizes) > 1 and _LIKE_A_TOTAL.fullmatch(value) is not None


def _section_totals(values: dict[str, Sizes]) -> list[str]:
    """The values that add up those just above them, or just below, as a region does its countries."""
    whole = sum(sizes.total() for sizes in values.values())
    for names in (list(values), list(reversed(values))):
        in_order = [values[name] for name in names]
        totals = [name for index, name in enumerate(names) if _adds_up_the_last(name, values[name], in_order[:index])]
        # Among many values, a few small ones add up by chance.
        if 5 * sum(values[name].total() for name in totals) >= whole:
            return totals
    return []


def _adds_up_the_last(value: str, sizes: Sizes, earlier: list[Sizes]) -> bool:
    parts = []
    left = sizes.total()
    for part in reversed(earlier):
        parts.append(part)
        left -= part.total()
        if left <= 0:
            break
    if left or sum(parts, Counter()) != sizes:
        return False
    return _is_no_coincidence(sizes, parts) or re.fullmatch(TOTAL, value) is not None


def _is_no_coincidence(total: Sizes, parts: list[Sizes]) -> bool:
    """Whether the parts have several outcomes in differing shares, each of which had to add up by itself."""
    if total.total() < _TOO_MANY_FOR_CHANCE or len(total) < 2:
        return False
    outcome = next(iter(total))
    return len({Fraction(part[outcome], part.total()) for part in parts}) > 1
