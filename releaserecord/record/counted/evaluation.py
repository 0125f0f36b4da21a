"""One evaluation, with counts in place of every file."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import AfterValidator

from releaserecord.record.base import (
    SINCE_FORMAT_2,
    SINCE_FORMAT_3,
    Amount,
    Count,
    Filter,
    Positioned,
    Share,
    Stored,
    in_position,
)
from releaserecord.record.counted.counts import Counts, Pairs, Point
from releaserecord.record.counted.gate import Gate, SliceNames
from releaserecord.record.counted.named import Check, Measure
from releaserecord.record.counted.paired import Paired, Unshared
from releaserecord.record.counted.reading import Reading
from releaserecord.record.counted.slices import Slice, Slices, find_dimension
from releaserecord.record.counted.terms import Cutoff, Policy, Terms
from releaserecord.record.kinds import Mean, kind_of
from releaserecord.text import fold

Split = Literal["held_out", "regression", "production"]
Sampling = Literal["random", "curated", "enriched"]


class Dataset(Stored):
    name: str
    split: Split
    eligibility: str
    labels: str
    sampling: Sampling
    prevalence: Share | None = None
    """For an enriched set: the positives' share of real traffic."""
    label_sample: str | None = None
    """How the rows in `counts.sample` were drawn."""
    judge: str | None = None
    """The model that made the labels."""
    size: Count | None = None
    """How many requests, or groups, the test was meant to have."""


class Costs(Stored):
    unit: str
    wrong_answer: Amount | None = None
    false_positive: Amount | None = None
    false_negative: Amount | None = None
    escalation: Amount | None = None


class Results(Stored):
    """How one system did on one test."""

    counts: Counts
    slices: Slices = {}
    risk_coverage: list[Point] = []
    pairs: list[Pairs] = []
    reading: Reading | None = None
    with_left_out: Annotated["Results | None", SINCE_FORMAT_3] = None
    """Counted again, with the rows that `where` and `eligible` left out. It has only what gates are judged on."""

    @property
    def dimensions(self) -> list[str]:
        return sorted(self.slices)

    def slices_of(self, dimension: str) -> Iterator[Slice]:
        for value, counts in self.slices[dimension].items():
            yield Slice(dimension, value, counts)


class Baseline(Results):
    """The system that runs today. Where it has no policy or cutoff of its own, it was judged at this release's."""

    name: str
    where: Filter | None = None
    abstention: Policy | None = None
    cutoff: Cutoff | None = None
    sampling: Sampling | None = None
    """That of its own test, when that was another."""
    reading: Annotated[Reading | None, SINCE_FORMAT_2] = None
    """For rows only."""
    with_left_out: Annotated["Baseline | None", SINCE_FORMAT_3] = None
    """Counted and paired again, with the rows that either system's filters left out."""
    paired: Paired | None = None
    unshared: Annotated[list[Unshared], SINCE_FORMAT_3] = []
    """For rows with ids: in the whole test, and in each slice that a gate compares, if it has such requests."""
    unchanged: str | None = None
    """Why its results are byte for byte this release's."""
    shared_ids: Annotated[Count | None, SINCE_FORMAT_2] = None
    """For rows: how many requests, or groups or queries, both files have. None: one of them has no ids."""
    same_test: Annotated[bool | None, SINCE_FORMAT_2] = None
    """For an earlier record: whether it was of this same test."""

    @property
    def is_earlier_record(self) -> bool:
        """A record holds no requests, so it cannot be paired."""
        return self.same_test is not None

    def unshared_in(self, dimension: str | None, value: str | None) -> Unshared:
        """For a slice, in any letter case, or with None for the whole test."""
        here = (
            one for one in self.unshared if one.dimension == dimension and fold(one.value or "") == fold(value or "")
        )
        return next(here, Unshared())


class Development(Stored):
    """The set on which the threshold or cutoff was chosen."""

    where: Filter | None = None
    checked: Count
    """How many of its rows were found not to overlap the test."""


class Evaluation(Terms, Results, Positioned):
    dataset: Dataset
    sent_to_people: list[str] | None = None
    """For `classes`: the predicted classes that people then handle."""
    no_slices: str | None = None
    checks: Annotated[dict[str, Check], AfterValidator(in_position)] = {}
    measures: Annotated[dict[str, Measure], AfterValidator(in_position)] = {}
    right_when: list[str] = []
    """The checks that an answer must all pass to be right."""
    costs: Costs | None = None
    no_costs: str | None = None
    """Why there are none. Only a regression suite may have neither."""
    gates: list[Gate]
    baseline: Baseline | None = None
    development: Development | None = None

    @property
    def is_regression(self) -> bool:
        """Whether it is a suite of known cases, which says nothing about other requests."""
        return self.dataset.split == "regression"

    @property
    def own_means(self) -> dict[str, Mean]:
        """Those of its kind that were counted. An older record may have a measure of its own by such a name."""
        of_kind = kind_of(self).own_means
        counted = self.counts.measures.keys() - self.measures.keys()
        return {mean.name: mean for mean in of_kind(self) if mean.name in counted} if of_kind else {}

    @property
    def every_measure(self) -> dict[str, Measure]:
        """All whose values its blocks may hold."""
        return self.measures | {name: mean.measure for name, mean in self.own_means.items()}

    def unfiltered(self) -> "Evaluation":
        """As it would be if the rows that were left out counted, its baseline's too."""
        results, baseline = self.with_left_out or self, self.baseline
        if baseline and baseline.with_left_out:
            baseline = baseline.with_left_out.but(reading=baseline.reading)
        return self.but(counts=results.counts, slices=results.slices, baseline=baseline, with_left_out=None)

    def classes_of(self, gate: Gate) -> list[str]:
        """The classes that a gate judges; none when its metric is over all classes."""
        if not gate.definition.per_class:
            return []
        return gate.classes or [str(self.positive_class)]

    def by_class(self, gate: Gate) -> list[Gate]:
        """The gate once for each class that it judges, with that class named."""
        return [gate.but(classes=[name]) for name in self.classes_of(gate)] or [gate]

    @property
    def gated_slices(self) -> SliceNames:
        """The slices that have requests, in each dimension that a gate names."""
        gated = {self.dimension_of(gate) for gate in self.gates}
        return {
            dimension: [one.value for one in self.slices_of(dimension) if one.counts.coverage.eligible]
            for dimension in self.dimensions
            if dimension in gated
        }

    def dimension_of(self, gate: Gate) -> str | None:
        """The dimension that a gate's `each` or `where` names, if it names one that exists."""
        if not gate.columns:
            return None
        return find_dimension(gate.columns, self.dimensions)
