"""The table of the kinds of evaluation. Rules, counting and the documents all ask a kind's definition what it needs.

Stored evaluations name their kind, so none is ever removed.
"""

from typing import TYPE_CHECKING, Literal, Protocol

from releaserecord.record.kinds import answers, classes, ranking, scores
from releaserecord.record.kinds.definition import Kind
from releaserecord.record.kinds.means import Mean

if TYPE_CHECKING:
    from releaserecord.record.counted.evaluation import Evaluation

KINDS = {kind.name: kind for kind in (answers.ANSWERS, classes.CLASSES, ranking.RANKING, scores.SCORES)}

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[*KINDS]


class _HasKind(Protocol):
    @property
    def kind(self) -> KindName: ...

    @property
    def has_lists(self) -> bool | None: ...


def kind_of(evaluation: _HasKind) -> Kind:
    """The definition for a typed or a stored evaluation, or for its terms."""
    kind = KINDS[evaluation.kind]
    return kind.with_lists if kind.with_lists and evaluation.has_lists else kind


def leading_mean(evaluation: "Evaluation") -> Mean | None:
    """The mean that leads an evaluation. None where a rate does."""
    of_kind = kind_of(evaluation).leading_mean
    return of_kind(evaluation) if of_kind else None


def means_of(evaluation: "Evaluation") -> list[Mean]:
    """Those that say how good its answers are: its kind's own, or else the one that leads."""
    return list(evaluation.own_means.values()) or list(filter(None, [leading_mean(evaluation)]))


__all__ = ["KINDS", "Kind", "KindName", "Mean", "kind_of", "leading_mean", "means_of"]
