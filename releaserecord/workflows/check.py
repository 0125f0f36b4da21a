from pathlib import Path

from releaserecord.assess.assessment import assess
from releaserecord.assess.results import Assessment
from releaserecord.bundle.load import Input
from releaserecord.workflows.counting import Counted, count


def check(bundle: Input, *, trust: str | Path | None = None) -> Assessment:
    """Validates and judges a bundle, given as a path or a mapping. Raises `Refusal`, and writes nothing.

    `trust` is needed only when the baseline is an earlier record.
    """
    return judge(count(bundle, trust))


def judge(counted: Counted) -> Assessment:
    with counted.source.locating():
        return assess(counted.bundle)
