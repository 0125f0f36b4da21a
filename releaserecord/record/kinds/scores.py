"""Each answer is graded by a measure, its `quality`, and is neither right nor wrong."""

from typing import TYPE_CHECKING

from releaserecord.record.kinds.definition import Kind, Nouns
from releaserecord.record.kinds.means import Mean, mean_of

if TYPE_CHECKING:
    from releaserecord.record.counted.evaluation import Evaluation


def _mean_quality(evaluation: "Evaluation") -> Mean:
    name = str(evaluation.quality)
    return mean_of(name, evaluation.measures[name])


SCORES = Kind(
    name="scores",
    is_graded=True,
    has_quality=True,
    count_keys=(),
    takes_audit=True,
    leading_mean=_mean_quality,
    usual_gates=(),
    nouns=Nouns(right="scored", unlabelled="with no score"),
    role_titles={"outcome": "Whether it answered", "audit": "A person's score"},
)
