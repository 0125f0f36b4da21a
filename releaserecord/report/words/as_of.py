"""What an answer rests on when it is about an earlier day, or comes from a copy of the archive."""

from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True)
class AsOf:
    """The day that was asked about, and the entry whose copy of the trust file gave the rules."""

    day: date
    rules_entry: int | None = None
    """None: no issuer had added an entry by then."""
    rules_day: date | None = None

    def __str__(self) -> str:
        counted = f"only what was archived by the end of {self.day} (UTC) counts"
        if self.rules_entry is None:
            return f"{counted}, and no issuer had added an entry by then"
        return (
            f"{counted}. Roles, standards and the systems' rules are those of the trust file in entry "
            f"{self.rules_entry}, of {self.rules_day}; the keys are those of your trust file"
        )


@dataclass(frozen=True)
class StandIn:
    """A copy that stands in for the trust file's archive, and may end before the time that was asked about."""

    newest: date | None
    """The day of its newest entry."""

    def __str__(self) -> str:
        reach = f"its newest entry is of {self.newest}" if self.newest else "it is empty"
        return (
            f"this copy of the archive may be stale: {reach}, and it cannot show a rejection, a withdrawal or a "
            "deployment since. A copy with an entry from a later day would"
        )


def as_of_json(as_of: AsOf | None, stand_in: StandIn | None) -> dict[str, object]:
    """The keys that `verify` and each record of `archive list` have."""
    return {
        "as_of": str(as_of.day) if as_of else None,
        "rules_from_entry": as_of.rules_entry if as_of else None,
        "stale_copy": str(stand_in) if stand_in else None,
    }
