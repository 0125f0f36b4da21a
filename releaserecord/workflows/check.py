"""Validates and judges a bundle."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Self

from pydantic import PrivateAttr

from releaserecord.assess.assessment import assess
from releaserecord.bundle import DEFAULT_BUNDLE
from releaserecord.bundle.parsing.load import Input, read
from releaserecord.bundle.parsing.settings import Settings
from releaserecord.problems import public_job
from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.standards import SystemStandards
from releaserecord.workflows.steps.counting import CountedBundle, NewRelease
from releaserecord.workflows.steps.open_bundle import open_bundle


class UnsignedAssessment(Assessment):
    """An assessment that nobody has signed. A notebook shows it as page 1."""

    _sources: Sequence[Source] = PrivateAttr(())
    _standards: SystemStandards | None = PrivateAttr(None)

    @classmethod
    def of(cls, assessment: Assessment, sources: Sequence[Source], standards: SystemStandards | None) -> Self:
        """`sources` are the files that were read, without which page 1 would call the counts typed."""
        unsigned = cls.model_construct(**dict(assessment))
        unsigned._sources = sources
        unsigned._standards = standards
        return unsigned

    def __eq__(self, other: object) -> bool:
        """Equal to any assessment with the same content, such as the one that `build` gives."""
        return isinstance(other, Assessment) and dict(self) == dict(other)

    def _repr_html_(self) -> str:
        from releaserecord.report.notebook import NOT_SIGNED, notebook_page  # a plain check lays out no page

        return notebook_page(self, self._sources, NOT_SIGNED, self._standards)


@public_job
def check(
    bundle: Input = DEFAULT_BUNDLE,
    *,
    set: Settings = (),
    trust: str | Path | None = None,
    archive: str | Path | None = None,
) -> Assessment:
    """Validates and judges a bundle, given as a path or a mapping. Raises `Refusal`, and writes nothing.

    `set` gives keys by their dotted paths, as in `{"release.version": "1.2"}`.
    With `trust`, it must meet that file's standards. An archive, or an earlier record as the baseline, needs `trust`.
    """
    found, assessment = count_and_judge(read(bundle, set), trust, archive)
    return UnsignedAssessment.of(assessment, found.sources, found.standards)


def count_and_judge(
    bundle: Input, trust: str | Path | None, archive: str | Path | None
) -> tuple[CountedBundle, Assessment]:
    """Like `check`, and also gives what was counted."""
    with open_bundle(bundle, trust) as opened:
        found = count_with_history(NewRelease(opened), archive)
    return found, judge(found)


def count_with_history(release: NewRelease, archive: str | Path | None) -> CountedBundle:
    """Counts a bundle, holds it to the trust file's standards, and adds the history from any archive."""
    trust = release.opened.trust
    if trust is None and archive is None:
        return release.count()
    # These load the libraries for signatures, which a plain check does without.
    from releaserecord.workflows.steps.consulting import archive_for_history, with_history
    from releaserecord.workflows.steps.standards import held_to
    from releaserecord.workflows.steps.trust import load_trust

    trusted = load_trust(trust) if trust is not None else None
    folder = archive_for_history(trusted, archive)
    if trusted is None:
        return release.count()
    found = release.count()
    if folder is not None:
        found = release.with_digests(found)
        found = replace(found, counted=with_history(found.counted, found.sources, folder, trusted))
    return held_to(trusted.standards, found)


def judge(found: CountedBundle) -> Assessment:
    """The assessment. A refusal at this late step, such as a queue too large to replay, still gets its line."""
    with found.document.locating():
        return assess(found.counted)
