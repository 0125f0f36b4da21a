"""Rules on what is sliced by. A record prints every slice's name."""

from collections.abc import Iterator
from dataclasses import dataclass

from releaserecord.bundle.rules.dimensions import check_dimension
from releaserecord.counting.privacy import is_published, role_of
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.problems import Place, Problem


@dataclass(frozen=True)
class Dimension:
    """A column that is sliced by, or a crossing of several."""

    requests: Requests
    name: str
    sizes: dict[str, int]
    """Value → eligible requests. Far past the limit on values, it holds only some."""
    place: Place
    """Where the bundle asks for it."""


def may_be_printed(dimension: Dimension) -> Iterator[Problem]:
    """Slices may neither name people nor be too many. Asking this before counting makes the refusal quick."""
    loaded, instructions = dimension.requests.loaded, dimension.requests.instructions
    # The words in a crossing are those of its columns, each of which has been checked.
    is_crossing = dimension.name not in instructions.slice_columns
    published = is_crossing or is_published(dimension.name, instructions.rows.publish)
    role = role_of(loaded, dimension.name)
    yield from check_dimension(dimension.name, dimension.sizes, dimension.place, role, published)
