"""The sums over groups that a paired bound on a rate needs."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from releaserecord.counting.rows.count.group_table import GROUP_HASH, Array, SlicedGroups, numbered
from releaserecord.counting.rows.interpret.checks import Verdict
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import WHOLE, Sliced, slice_columns, slice_requests
from releaserecord.record.counted.paired import Moves, Side, sort_name
from releaserecord.record.counted.parts import Part

_PARTS = list(Part)
_RIGHT = {Verdict.PASSED: True, Verdict.FAILED: False}


def with_products(all_moves: list[Moves], before: Requests, now: Requests) -> list[Moves]:
    """The same moves, each with the products of its groups' parts under both systems."""
    if not now.has("group"):
        return all_moves
    old, new = slice_requests(before, slice_columns(before)), slice_requests(now, slice_columns(now))
    alike: dict[tuple[str | None, str | None], list[int]] = defaultdict(list)
    for index, moves in enumerate(all_moves):
        alike[moves.dimension, moves.check].append(index)

    found = list(all_moves)
    for (dimension, check), indices in alike.items():
        slices = list(dict.fromkeys(all_moves[index].value or "" for index in indices))
        shared = _SharedRequests(old, new, dimension, slices, check)
        classes = {all_moves[index].of_class for index in indices}
        products = {name: shared.groups.products(shared.parts(name)) for name in classes}
        for index in indices:
            moves = all_moves[index]
            found[index] = moves.but(products=products[moves.of_class][slices.index(moves.value or "")])
    return found


class _SharedRequests:
    """The requests that both files put in the same one of these slices."""

    def __init__(self, old: Sliced, new: Sliced, dimension: str | None, slices: list[str], check: str | None) -> None:
        engine = new.requests.engine
        positions = engine.constants({"position": "INTEGER", "name": "VARCHAR"}, enumerate(slices))
        position, hashes, old_code, new_code, self._sizes = engine.arrays(
            f"""SELECT position, new.group_hash, old.code AS old_code, new.code AS new_code, least(old.n, new.n)::DOUBLE
            FROM {_coded(old, dimension, check)} AS old JOIN {_coded(new, dimension, check)} AS new USING (identity)
            JOIN {positions} ON name = new.slice WHERE fold(old.slice) = fold(new.slice)"""
        )
        self.groups = SlicedGroups(position, numbered(hashes), len(slices))
        self._check = check
        self._sides: dict[Side, tuple[Requests, NDArray[Any]]] = {
            "before": (old.requests, old_code),
            "after": (new.requests, new_code),
        }

    def parts(self, of_class: str | None) -> dict[str, Array]:
        """Each group's requests in each part, under each system."""
        found = {}
        for side, (requests, codes) in self._sides.items():
            part_of_code = np.array([_PARTS.index(part) for part in self._parts_by_code(requests, of_class)], np.int8)
            parts = part_of_code[codes]
            for index in np.flatnonzero(np.bincount(parts)):
                found[sort_name(side, _PARTS[index])] = self.groups.by_group(self._sizes * (parts == index))
        return found

    def _parts_by_code(self, requests: Requests, of_class: str | None) -> list[Part]:
        if self._check is None:
            return [outcome.part(of_class or requests.terms.positive_class) for outcome in requests.outcomes]
        return [one._replace(right=_RIGHT.get(verdict)).part(None) for one in requests.outcomes for verdict in Verdict]


def _coded(sliced: Sliced, dimension: str | None, check: str | None) -> str:
    """A relation with each request's `identity`, `slice` and `code`, which numbers its outcome with its verdict."""
    requests = sliced.requests
    code = "outcome_index" if check is None else f"outcome_index * {len(Verdict)} + {requests.checks[check].verdict}"
    name = WHOLE if dimension is None else sliced.dimensions[dimension]
    return f"""(SELECT [{requests.identity}] AS identity, {GROUP_HASH} AS group_hash, {name} AS slice, {code} AS code, n
        FROM {sliced.rows})"""
