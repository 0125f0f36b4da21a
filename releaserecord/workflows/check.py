"""Validates and judges a bundle."""

from pathlib import Path

from releaserecord.assess.assessment import assess
from releaserecord.bundle.load import Input
from releaserecord.record.assessment import Assessment
from releaserecord.workflows.counting import CountedBundle, count


def check(bundle: Input, *, trust: str | Path | None = None) -> Assessment:
    """Validates and judges a bundle, given as a path or a mapping. Raises `Refusal`, and writes nothing.

    `trust` is needed only when the baseline is an earlier record.
    """
    return judge(count(bundle, trust))


def judge(found: CountedBundle) -> Assessment:
    """The assessment. A refusal at this late step, such as a queue too large to replay, still gets its line."""
    with found.document.locating():
        return assess(found.counted)
