"""A queue's wait target, in words."""

from releaserecord.record.base import spell_duration
from releaserecord.record.counted.queue import WaitTarget
from releaserecord.report.words import digits


def within_text(target: WaitTarget) -> str:
    """As `within 15 min`."""
    within = f"within {spell_duration(target.within)}"
    if target.clock == "staffed":
        return f"{within} of staffed time"
    return within


def target_text(target: WaitTarget) -> str:
    """As `90% within 15 min`."""
    return f"{digits.share(target.share)} {within_text(target)}"
