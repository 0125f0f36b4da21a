"""All that counting needs to know about an evaluation, whether it is a new one or comes from a record."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from releaserecord.bundle.keys.rows import NO_COLUMN, Join, Rows
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Check, Measure
from releaserecord.record.counted.terms import Cutoff, Policy, Terms
from releaserecord.record.kinds import kind_of
from releaserecord.record.kinds.means import Mean, mean_of
from releaserecord.record.metrics.auc import AucMetric


class FileToJoin(NamedTuple):
    """An entry of `rows.join`, and where its file is."""

    path: Path
    given: Join


@dataclass(frozen=True)
class Instructions:
    terms: Terms
    rows: Rows
    """How the file's columns and words map. Its `path` is not used, as one mapping serves several files."""
    declares_label_sample: bool = False
    gated_classes: frozenset[str] = frozenset()
    """The classes that gates name. Like the positive class, they get the group sizes of every rate in every slice."""
    declares_a_judge: bool = False
    """Whether a new release's `dataset` says that a model made the labels."""
    is_recount: bool = False
    """Whether these are the rows of a record that exists, which no rule for a new release may reach."""
    is_format_1: bool = False
    """In a record of format 1, two cells match only as spellings of one word: `True` is not `1`, nor `2.50` `2.5`."""
    joins: tuple[FileToJoin, ...] = ()
    judgements: Path | None = None
    """Where the file of `rows.judgements` is."""
    is_baseline: bool = False
    """A baseline takes no result from `joins`."""
    slice_names: dict[str, list[str]] = field(default_factory=dict)
    """For a baseline: column → this release's slices, so that its slice `1` is the one that is `True` there."""
    checks: dict[str, Check] = field(default_factory=dict)
    measures: dict[str, Measure] = field(default_factory=dict)
    right_when: tuple[str, ...] = ()
    gates: tuple[Gate, ...] = ()
    sent_to_people: tuple[str, ...] = ()

    @property
    def check_aliases(self) -> dict[str, str]:
        """Check → the SQL name of its column."""
        return {name: f"check{index}" for index, name in enumerate(self.checks)}

    @property
    def measure_aliases(self) -> dict[str, str]:
        """Measure → the SQL name of its column."""
        return {name: f"measure{index}" for index, name in enumerate(self.measures)}

    @property
    def deciding_checks(self) -> dict[str, Check]:
        """Those in `right_when`."""
        return {name: self.checks[name] for name in self.right_when if name in self.checks}

    @property
    def quality(self) -> Mean | None:
        """The measure that grades each answer, where one does."""
        name = self.terms.quality
        return None if name is None else mean_of(name, self.measures[name])

    @property
    def own_means(self) -> list[Mean]:
        """Those of its kind that are to be counted. Judged hits give one only if a gate names it."""
        of_kind, gated = kind_of(self.terms).own_means, {gate.metric for gate in self.gates}
        return [mean for mean in of_kind(self.terms) if self.terms.has_lists or mean.name in gated] if of_kind else []

    @property
    def errors(self) -> dict[str, Measure]:
        """The measures that are worked out from a numeric label and prediction."""
        return {name: measure for name, measure in self.measures.items() if measure.of}

    @property
    def gates_an_auc(self) -> bool:
        """Scores are sorted only for such a gate."""
        return any(isinstance(gate.definition, AucMetric) for gate in self.gates)

    def without_roles(self, *roles: str) -> "Instructions":
        """The same, with no column in these roles."""
        columns = self.rows.columns.but(**dict.fromkeys(roles, NO_COLUMN))
        return replace(self, rows=self.rows.but(columns=columns))

    def for_outcomes_only(self) -> "Instructions":
        """The same, needing no column that leaves right and wrong as they are: no audit, measure or other check."""
        measures = {name: measure for name, measure in self.measures.items() if name == self.terms.quality}
        gates = tuple(gate for gate in self.gates if gate.measure in measures)
        return replace(self.without_roles("audit"), checks=self.deciding_checks, measures=measures, gates=gates)

    @property
    def slice_columns(self) -> list[str]:
        """Each column that is sliced by, once."""
        columns = [column for dimension in self.rows.slices for column in dimension]
        return list(dict.fromkeys(columns))

    def filtered(self, where: dict[str, list[str]] | None, out_of_scope: str | None = None) -> "Instructions":
        """The same, for a file that may have a filter of its own."""
        return replace(self, rows=self.rows.filtered(where, out_of_scope))

    def as_run_with(self, abstention: Policy | None, cutoff: Cutoff | None) -> "Instructions":
        """The same, for a baseline that may have a policy or a cutoff of its own."""
        terms = self.terms.but(abstention=abstention or self.terms.abstention, cutoff=cutoff or self.terms.cutoff)
        return replace(self, terms=terms)
