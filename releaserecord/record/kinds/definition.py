"""What a kind's definition says. Other code asks these questions, and never a kind's name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from releaserecord.record.kinds.means import Mean

if TYPE_CHECKING:
    from releaserecord.record.counted.evaluation import Evaluation
    from releaserecord.record.counted.terms import Terms


@dataclass(frozen=True)
class Nouns:
    """What an evaluation's requests and answers are called."""

    request: str = "request"
    requests: str = "requests"
    answer: str = "answer"
    answers: str = "answers"
    right: str = "right"
    wrong: str = "wrong"
    unlabelled: str = "unlabelled"
    unanswered: str = "not answered"
    total_right: str = "Right in all"


@dataclass(frozen=True, kw_only=True)
class Kind:
    """A job that an evaluation can test: what it needs, what it may have, and what it shows."""

    name: str

    # What it is made of.

    has_classes: bool = False
    """Whether an answer is one of a list of classes, and is right when it is the label's."""
    is_ranked: bool = False
    """Whether a request is a query, and its answer a list of hits, of which the top `k` count."""
    has_hits: bool = False
    """Whether a row and a label are then a hit's."""
    with_lists: "Kind | None" = None
    """Its definition where a row is a query, with its hits in a list."""
    own_means: "Callable[[Terms], list[Mean]] | None" = None
    """The means that it defines itself. Their values are stored beside those of the bundle's measures."""
    is_graded: bool = False
    """Whether an answer has a number, and is neither right nor wrong. It then has a label when it has that number."""
    has_quality: bool = False
    """Whether the bundle names one of its own measures as that number."""
    count_keys: tuple[str, ...]
    """The keys that hold its results in a block of counts. No other kind has them."""
    roles: tuple[str, ...] | None = None
    """The only roles that its columns can have. None: any but a ranking's own."""
    needed_roles: tuple[str, ...] = ()
    """The roles that a file must always fill. Others depend on how the bundle says what is right."""

    # What it may have.

    takes_threshold: bool = True
    """Whether it can withhold answers by a score, and so have a risk-coverage curve."""
    takes_label_sample: bool = True
    """Whether a random sample of its rows can be labelled in place of them all."""
    takes_audit: bool = False
    """Whether people can check a judge on some rows: with their verdicts, or for classes with their labels."""
    takes_right_when: bool = False
    """Whether checks can decide which answers are right."""

    # What it shows.

    main_rate: str = "selective_risk"
    """The metric that stands beside coverage wherever an evaluation or a slice is summed up."""
    leading_mean: "Callable[[Evaluation], Mean | None] | None" = None
    """Gives the mean that stands there in its place, if one does."""
    usual_gates: tuple[str, ...] = ("selective_risk",)
    """The metrics on which a new bundle is asked for limits."""
    nouns: Nouns = Nouns()
    role_titles: Mapping[str, str] = field(default_factory=dict)
    """What a record calls a role's column, where the usual title would mislead."""

    @property
    def audit_is_a_sample(self) -> bool:
        """Whether people give their own labels to a random sample, and not a verdict on the judge's."""
        return self.has_classes or self.has_quality

    @property
    def does_not_apply(self) -> str:
        """Why a key that it has no use for is refused."""
        return f"does not apply to `{self.name}`"
