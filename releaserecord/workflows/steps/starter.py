"""The bundle that `init` writes. This decides which keys it asks for, and its template lays them out."""

import json
import re
from dataclasses import dataclass

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from releaserecord.counting.propose import Proposal
from releaserecord.counting.propose.names import is_name
from releaserecord.record.metrics import METRICS, Metric
from releaserecord.resources import shipped

_MOST_COLUMNS_LISTED = 40
_NEEDS_NO_QUOTES = re.compile(r"[\w./][\w ./+-]*(?<! )")


@dataclass(frozen=True)
class Starter:
    """A proposal, and how its file was opened. `path` is relative to the bundle, and None with no file."""

    proposal: Proposal
    path: str | None
    encoding: str | None
    sheet: str | None

    def text(self) -> str:
        """The bundle, as commented YAML."""
        environment = Environment(
            loader=FileSystemLoader(shipped("templates")),
            autoescape=False,  # users' text is quoted by the `yaml` filter
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        environment.filters["yaml"] = _as_yaml
        return environment.get_template("starter.yaml.j2").render(starter=self, proposal=self.proposal)

    @property
    def has_rows(self) -> bool:
        """Whether the file holds the evaluation's rows, and is not a queue's log."""
        return self.path is not None and not self.proposal.log_columns

    @property
    def gated_metrics(self) -> list[Metric]:
        """The metrics on which it asks for a limit, besides coverage."""
        return [METRICS[name] for name in self.proposal.kind.usual_gates]

    @property
    def signal(self) -> str | None:
        """The column that a threshold could apply to."""
        if not self.proposal.kind.takes_threshold:
            return None
        return self.proposal.columns.get("score")

    @property
    def repeats_role(self) -> str | None:
        """The role that marks repeats of one request. A ranking's groups are its queries instead."""
        return None if self.proposal.kind.has_hits else "group"

    @property
    def needs_label_sample(self) -> bool:
        """Beside an audit, `sampled` only marks the rows that were drawn for it."""
        return "sampled" in self.proposal.columns and "audit" not in self.proposal.columns

    @property
    def has_ready_checks(self) -> bool:
        """Whether any check is more than a comment."""
        return any(check.expect is not None for check in self.proposal.checks)

    @property
    def needs_cutoff(self) -> bool:
        return self.proposal.kind.has_classes and "prediction" not in self.proposal.columns

    @property
    def needs_outcome(self) -> bool:
        """Whether no column was found that shows if an answer is right."""
        roles = {*self.proposal.columns, *self.proposal.unusable}
        return not (self.proposal.kind.has_classes or "outcome" in roles or {"label", "prediction"} <= roles)

    @property
    def needs_values(self) -> bool:
        return bool(self.proposal.words.by_meaning or self.proposal.words.unplaced)

    @property
    def has_other_confusions(self) -> bool:
        """Between two classes, every mistake is a false positive or a false negative."""
        return len(self.proposal.words.classes) != 2

    @property
    def rows_read(self) -> str:
        return f"{self.proposal.rows:,}"

    @property
    def listed_header(self) -> list[str]:
        """A column's name can be a sentence too, as in a form's export."""
        return list(filter(is_name, self.proposal.header))[:_MOST_COLUMNS_LISTED]


def _as_yaml(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_as_yaml, value))}]"
    if _NEEDS_NO_QUOTES.fullmatch(value):
        return value
    return json.dumps(value, ensure_ascii=not value.isprintable())
