"""Rules on what is sliced by. A record prints every slice's name."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.bundle.rules.dimensions import check_dimension, private_kind
from releaserecord.counting.privacy import role_of
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.problems import Place, Problem

_MOST_GROUPS = 20


@dataclass(frozen=True)
class Dimension:
    """A column that is sliced by, or a crossing of several."""

    requests: Requests
    name: str
    sizes: dict[str, int]
    """Value → eligible requests. Far past the limit on values, it holds only some."""
    place: Place
    """Where the bundle asks for it."""


def is_not_the_requests_name(dimension: Dimension) -> Iterator[Problem]:
    """A record holds no id. A few groups, such as tasks or sites, are fair to slice by; many are conversations."""
    role = role_of(dimension.requests.loaded, dimension.name)
    if role == "id" or (role == "group" and len(dimension.sizes) > _MOST_GROUPS):
        yield Problem("names-people", f"the dimension `{dimension.name}` is the requests' {role}", dimension.place)


def could_have_been_typed(dimension: Dimension) -> Iterator[Problem]:
    """Typed slices may neither name people nor be too many. Asking this before counting makes the refusal quick."""
    yield from check_dimension(dimension.name, dimension.sizes, dimension.place)


def holds_nobodys_words(dimension: Dimension) -> Iterator[Problem]:
    """A sentence may be a customer's own, and a long number their account. The value is never echoed."""
    instructions = dimension.requests.instructions
    is_crossing = dimension.name not in instructions.slice_columns
    if is_crossing or header_key(dimension.name) in map(header_key, instructions.rows.publish):
        return
    kind = next(filter(None, map(private_kind, dimension.sizes)), None)
    if kind:
        message = f"the dimension `{dimension.name}` holds {kind}, which the record would print"
        fix = f"slice by another column; if anyone may read its values, list `{dimension.name}` under `rows.publish`"
        yield Problem("names-people", message, dimension.place, fix=fix)
