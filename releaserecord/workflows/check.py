"""Validates and judges a bundle."""

from dataclasses import replace
from pathlib import Path

from releaserecord.assess.assessment import assess
from releaserecord.bundle.load import Input
from releaserecord.record.assessment import Assessment
from releaserecord.workflows import counting
from releaserecord.workflows.checked import Checked
from releaserecord.workflows.counting import CountedBundle


def check(bundle: Input, *, trust: str | Path | None = None, archive: str | Path | None = None) -> Assessment:
    """Validates and judges a bundle, given as a path or a mapping. Raises `Refusal`, and writes nothing.

    With `trust`, it must meet that file's standards. An archive, or an earlier record as the baseline, needs `trust`.
    """
    found = count_with_history(bundle, trust, archive)
    return Checked.of(judge(found), found.sources, found.standards)


def count_with_history(bundle: Input, trust: str | Path | None, archive: str | Path | None) -> CountedBundle:
    """Counts a bundle, holds it to the trust file's standards, and adds the history from any archive."""
    if trust is None and archive is None:
        return counting.count(bundle, trust)
    # These load the libraries for signatures, which a plain check does without.
    from releaserecord.workflows.consulting import archive_for_history, with_history
    from releaserecord.workflows.standards import held_to
    from releaserecord.workflows.trust import load_trust

    trusted = load_trust(trust) if trust is not None else None
    folder = archive_for_history(trusted, archive)
    if trusted is None:
        return counting.count(bundle, trust)
    if folder is None:
        return held_to(trusted.standards, counting.count(bundle, trust))
    found = held_to(trusted.standards, counting.count_for_archive(bundle, trust))
    return replace(found, counted=with_history(found.counted, found.sources, folder, trusted))


def judge(found: CountedBundle) -> Assessment:
    """The assessment. A refusal at this late step, such as a queue too large to replay, still gets its line."""
    with found.document.locating():
        return assess(found.counted)
