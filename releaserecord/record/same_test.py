"""Is this the same test? One answer serves the archive, and a baseline that is an earlier record."""

from dataclasses import dataclass
from typing import Protocol, Self

from releaserecord.record.counted.id_sample import IdSample, RightIds
from releaserecord.record.counted.reading import Reading
from releaserecord.record.counted.withheld import ShownFilter, comparable
from releaserecord.record.documents.record import Source
from releaserecord.text import fold


class KnownTest(Protocol):
    """What a test is known by. An archive's `EvaluationNote` has this too."""

    @property
    def dataset(self) -> str:
        """The data set's name."""

    @property
    def digests(self) -> list[str]:
        """That of its file of rows, and then the source's `row_digests`. Empty for typed counts."""

    @property
    def where(self) -> ShownFilter | None:
        """None if it was not noted."""

    @property
    def id_sample(self) -> IdSample | None:
        """None without ids, and in format 1."""

    @property
    def right_ids(self) -> RightIds | None:
        """None without ids, with few errors, and before format 3."""

    @property
    def requests(self) -> int | None:
        """None if they were not noted."""

    @property
    def errors(self) -> int | None:
        """The answers known to be wrong. None if they were not noted."""


@dataclass(frozen=True)
class Tested:
    """What one evaluation was run on."""

    dataset: str
    digests: list[str]
    where: ShownFilter | None = None
    id_sample: IdSample | None = None
    right_ids: RightIds | None = None
    requests: int | None = None
    errors: int | None = None

    @classmethod
    def of(cls, dataset: str, rows: Source | None, reading: Reading | None) -> Self:
        """With typed counts there are no `rows`, and only the data set's name is known."""
        if rows is None:
            return cls(dataset, [])
        digests = [rows.sha256, *(rows.row_digests or [])]
        return cls(dataset, digests, reading.where if reading else None, rows.id_sample, rows.right_ids)


def same_test(before: KnownTest, now: KnownTest) -> bool:
    """Most ids are shared, and so is the name, file, scores or outcomes. Without ids, the name or the rows decide.

    Shared ids are not enough, as many tests number their requests from 1.
    """
    if same_rows(before, now):
        return True  # even if the ids were taken from other columns
    if now.right_ids is not None and before.right_ids == now.right_ids:
        return True  # even if the groups are gone
    named_alike = fold(before.dataset) == fold(now.dataset)
    old, new = before.id_sample, now.id_sample
    if old is None or new is None:
        return named_alike or same_rows_in_any_form(before, now)
    if not old.shares_most_ids(new):
        return False
    if named_alike or same_file(before, now) or _lost_only_errors(before, now):
        return True
    return old.has_same_scores(new) or old.has_same_outcomes(new)


def _lost_only_errors(before: KnownTest, now: KnownTest) -> bool:
    """Exactly as many requests are gone as errors. With few errors left, there is no digest to show that."""
    if before.requests is None or before.errors is None or now.requests is None or now.errors is None:
        return False
    return 0 < before.errors - now.errors == before.requests - now.requests


def same_file(before: KnownTest, now: KnownTest) -> bool:
    """Whether both were counted from rows, byte for byte the same."""
    return bool(now.digests) and before.digests[:1] == now.digests[:1]


def same_rows(before: KnownTest, now: KnownTest) -> bool:
    """The same file under the same filter: one file may hold the runs of several systems."""
    if not same_file(before, now):
        return False
    if before.where is None or now.where is None:
        return True
    old, new = by_folded_column(before.where), by_folded_column(now.where)
    if old.keys() != new.keys():
        return False
    compared = [comparable(old[column], new[column]) for column in old]
    if any(values[0] != values[1] for values in compared if values):
        return False
    return all(compared) or not kept_other_rows(before, now)


def same_rows_in_any_form(before: KnownTest, now: KnownTest) -> bool:
    """Whether both have the same rows, though perhaps in another order or format."""
    return same_rows(before, now) or not set(before.digests[1:]).isdisjoint(now.digests[1:])


def kept_other_rows(before: KnownTest, now: KnownTest) -> bool:
    """For two filters of one file that cannot be compared: whether what they kept shows that they differ."""
    return before.id_sample is not None and now.id_sample is not None and before.id_sample.differs_from(now.id_sample)


def by_folded_column(where: ShownFilter) -> ShownFilter:
    """The same filter, however its columns were spelled."""
    return {fold(column.replace("_", " ")): values for column, values in where.items()}
