"""The table of the kinds of evaluation. Rules, counting and the documents all ask a kind's definition what it needs.

Stored evaluations name their kind, so none is ever removed.
"""

from typing import TYPE_CHECKING, Literal, Protocol

from releaserecord.record.kinds import answers, classes, ranking
from releaserecord.record.kinds.definition import Kind

KINDS = {kind.name: kind for kind in (answers.ANSWERS, classes.CLASSES, ranking.RANKING)}

if TYPE_CHECKING:
    KindName = str
else:
    KindName = Literal[*KINDS]


class _HasKind(Protocol):
    @property
    def kind(self) -> KindName: ...


def kind_of(evaluation: _HasKind) -> Kind:
    """The definition for a typed or a stored evaluation, or for its terms."""
    return KINDS[evaluation.kind]


__all__ = ["KINDS", "Kind", "KindName", "kind_of"]
