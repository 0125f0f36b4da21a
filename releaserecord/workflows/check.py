"""Validates and judges a bundle."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import PrivateAttr

from releaserecord.assess.assessment import assess
from releaserecord.bundle.parsing.load import Input
from releaserecord.record.documents.record import Source
from releaserecord.record.figures.assessment import Assessment
from releaserecord.record.standards import SystemStandards
from releaserecord.workflows.steps import counting
from releaserecord.workflows.steps.counting import CountedBundle


class Checked(Assessment):
    """An assessment that nobody has signed. A notebook shows it as page 1."""

    _sources: Sequence[Source] = PrivateAttr(())
    _standards: SystemStandards | None = PrivateAttr(None)

    @classmethod
    def of(cls, assessment: Assessment, sources: Sequence[Source], standards: SystemStandards | None) -> "Checked":
        """`sources` are the files that were read, without which page 1 would call the counts typed."""
        checked = cls.model_construct(**dict(assessment))
        checked._sources = sources
        checked._standards = standards
        return checked

    def __eq__(self, other: object) -> bool:
        """Equal to any assessment with the same content, such as the one that `build` gives."""
        return isinstance(other, Assessment) and dict(self) == dict(other)

    def _repr_html_(self) -> str:
        from releaserecord.report.notebook import NOT_SIGNED, notebook_page  # a plain check lays out no page

        return notebook_page(self, self._sources, NOT_SIGNED, self._standards)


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
    from releaserecord.workflows.steps.consulting import archive_for_history, with_history
    from releaserecord.workflows.steps.standards import held_to
    from releaserecord.workflows.steps.trust import load_trust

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
