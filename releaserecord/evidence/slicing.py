"""Gives each slice value one name, however the file spelled it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from releaserecord.bundle import limits
from releaserecord.bundle.checks.counts import check_dimension
from releaserecord.bundle.counts import CROSS
from releaserecord.bundle.scalars import fold
from releaserecord.evidence.privacy import role_of
from releaserecord.evidence.requests import Requests
from releaserecord.problems import Place, Problem, Refusal, collecting, refuse_if_any

MISSING = "(missing)"


@dataclass(frozen=True)
class Sliced:
    """The eligible requests, with a named value `v<i>` for each column sliced by."""

    rows: str
    cells: str
    dimensions: dict[str, str]
    """Each dimension, and SQL for its value."""


def in_order(values: list[str]) -> list[str]:
    def key(value: str) -> tuple[object, ...]:
        return value == MISSING, re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), value.casefold()), value

    return sorted(values, key=key)


def slice_requests(requests: Requests, place: Place) -> Sliced:
    engine, eligible, joins = requests.engine, requests.eligible, ""
    problems: list[Problem] = []
    for index, column in enumerate(requests.columns):
        spellings: dict[str, Counter[str]] = defaultdict(Counter)
        sql = f"SELECT s{index}, sum(n) FROM {requests.cells} WHERE {eligible} GROUP BY 1 ORDER BY 2, 1 LIMIT ?"
        for spelling, n in engine.all(sql, 20 * limits.SLICE_VALUES):
            spellings[fold(spelling) or MISSING][spelling] = n
        # The commonest spelling names the slice.
        names = {key: min(found, key=lambda s: (-found[s], s)).strip() or MISSING for key, found in spellings.items()}
        with collecting(problems):
            # A few groups, such as tasks or sites, are a fair thing to slice by; many are conversations or queries.
            if (role := role_of(requests.loaded, column)) == "id" or (role and len(names) > 20):
                raise Refusal(Problem("names-people", f"the dimension `{column}` is the requests' {role}", place))
            refuse_if_any(
                check_dimension(column, {names[key]: found.total() for key, found in spellings.items()}, place)
            )
            rows = ((spelling, names[key]) for key, found in spellings.items() for spelling in found)
            joins += (
                f" JOIN {engine.constants({f's{index}': 'VARCHAR', f'v{index}': 'VARCHAR'}, rows)} USING (s{index})"
            )
    refuse_if_any(problems)
    assert requests.evaluation.rows is not None
    dimensions = {
        CROSS.join(columns): f" || '{CROSS}' || ".join(f"v{requests.columns.index(column)}" for column in columns)
        for columns in requests.evaluation.rows.slices
    }
    values = "".join(f"v{index}, " for index in range(len(requests.columns)))
    cells = engine.table(
        f"SELECT {values}kind, sum(n)::BIGINT AS n FROM {requests.cells}{joins} WHERE {eligible} GROUP BY ALL"
    )
    for name, value in dimensions.items():
        if CROSS in name:
            sizes = engine.all(f"SELECT {value}, sum(n) FROM {cells} GROUP BY 1 LIMIT ?", 20 * limits.SLICE_VALUES)
            problems += check_dimension(name, dict(sizes), place)
    refuse_if_any(problems)
    return Sliced(engine.view(f"FROM {requests.rows}{joins} WHERE {eligible}"), cells, dimensions)
