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

    `trust` is needed only with an archive, or when the baseline is an earlier record.
    """
    found = count_with_history(bundle, trust, archive)
    return Checked.of(judge(found), found.sources)


def count_with_history(bundle: Input, trust: str | Path | None, archive: str | Path | None) -> CountedBundle:
    """Counts a bundle, and adds the history from the archive, if one is given or the trust file names one."""
    if trust is None and archive is None:
        return counting.count(bundle, trust)
    # These load the libraries for signatures, which a plain check does without.
    from releaserecord.workflows.consulting import archive_for_history, with_history
    from releaserecord.workflows.trust import load_trust

    trusted = load_trust(trust) if trust is not None else None
    folder = archive_for_history(trusted, archive)
    if trusted is None or folder is None:
        return counting.count(bundle, trust)
    found = counting.count_for_archive(bundle, trust)
    return replace(found, counted=with_history(found.counted, found.sources, folder, trusted))


def judge(found: CountedBundle) -> Assessment:
    """The assessment. A refusal at this late step, such as a queue too large to replay, still gets its line."""
    with found.document.locating():
        return assess(found.counted)
