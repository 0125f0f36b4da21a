"""From a bundle to the counted bundle, in which every path has been replaced by what was found there."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.parsing.load import Document, Input, read, validate
from releaserecord.bundle.rules import check_bundle, check_counted, check_only_typed
from releaserecord.bundle.stored import Found, to_counted
from releaserecord.problems import refuse_if_any
from releaserecord.record.counted.bundle import Counted
from releaserecord.record.documents.record import Source
from releaserecord.record.standards import SystemStandards
from releaserecord.workflows.steps.bundle_files import open_files
from releaserecord.workflows.steps.finder import Finder

if TYPE_CHECKING:
    from releaserecord.counting.rows.baseline.rows import ChangedId


@dataclass(frozen=True)
class CountedBundle:
    document: Document
    """The bundle's file, which gives later problems their line."""
    bundle: Bundle
    counted: Counted
    sources: list[Source]
    frames: list[bytes]
    """Only when counted for signing: the Parquet file that was counted for each frame."""
    changes: "dict[str, list[ChangedId]]"
    """Only from `count_with_changes`: by evaluation, for those whose baseline's rows can be matched by id."""
    standards: SystemStandards | None = None
    """The trust file's standards for this system, once the bundle is known to meet them."""


def count(given: Input, trust: str | Path | None) -> CountedBundle:
    """Checks a bundle and counts its files. Raises Refusal, or NotAuthentic for a baseline's record."""
    return _count(given, trust, with_marks=False, for_signing=False)


def count_with_changes(given: Input, trust: str | Path | None) -> CountedBundle:
    """Like `count`, but also lists the ids that were fixed and broken since each baseline."""
    return _count(given, trust, with_marks=False, for_signing=False, with_changes=True)


def count_for_archive(given: Input, trust: str | Path | None) -> CountedBundle:
    """Like `count`, but also makes the marks and sketches by which an archive knows each test."""
    return _count(given, trust, with_marks=True, for_signing=False)


def count_for_signing(given: Input, trust: str | Path | None) -> CountedBundle:
    """Like `count_for_archive`, but also refuses keys that only the tool can supply."""
    return _count(given, trust, with_marks=True, for_signing=True)


def _count(
    given: Input, trust: str | Path | None, with_marks: bool, for_signing: bool, with_changes: bool = False
) -> CountedBundle:
    """Files are read even when other keys have problems, so that one run reports them all."""
    document = read(given)
    with document.locating(), open_files(document, trust) as files:
        bundle, problems = validate(document, Bundle)
        problems += check_bundle(bundle)
        if for_signing:
            problems += check_only_typed(bundle)
        finder = Finder(files, problems, with_marks, with_changes)
        found = Found(
            artifacts=finder.artifacts(bundle), evaluations=finder.evaluations(bundle), observed=finder.observed(bundle)
        )
        refuse_if_any(finder.problems)
        counted = finder.with_judges(to_counted(bundle, found))
        refuse_if_any(check_counted(counted))
        frames = [path.read_bytes() for path in files.saved_frames.values()] if for_signing else []
    return CountedBundle(document, bundle, counted, finder.sources, frames, finder.changes)
