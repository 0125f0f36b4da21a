"""Each answer is a list of hits for a query, of which the top `k` count.

A file has a row for each judged hit, or else a row for each query with two lists. The metrics are defined once.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from releaserecord.record.counted.named import Measure
from releaserecord.record.figures.interval import Interval
from releaserecord.record.kinds.definition import Kind, Nouns
from releaserecord.record.kinds.means import Mean

if TYPE_CHECKING:
    from releaserecord.record.counted.evaluation import Evaluation
    from releaserecord.record.counted.gate import Gate
    from releaserecord.record.counted.terms import Terms


@dataclass(frozen=True, kw_only=True)
class QueryMetric:
    """A mean over queries, each of which has a value from 0 to 1. In its words, `{k}` stands for k."""

    name: str
    term: str
    """The field's own, which `@k` follows."""
    formula: str
    """SQL for a query's value, from `k` and these facts. All but `relevant_items` are of the top k.

    `relevant_hits`, `first_place` (NULL with none), `relevant_items`, and the discounted `gain` and `best_gain`.
    """
    subject: str
    said: tuple[str, str]
    is_share: bool = True
    needs_lists: bool = True
    """Whether judged hits cannot give its values."""

    def at(self, k: int | None) -> Mean:
        """With no `k`, as for a gate of an earlier record, it is worded for any."""
        top, title = k or "k", f"{self.term}@{k or 'k'}"
        before, after = (words.format(k=top) for words in self.said)
        return Mean(
            name=self.name,
            measure=Measure(range=Interval(0, 1), better="higher"),
            title=title,
            subject=f"{self.subject.format(k=top)} ({title})",
            said=(before, f"{after} ({title})".strip()),
            is_share=self.is_share,
            counted=("query", "queries"),
        )


_IN_ORDER = [
    QueryMetric(
        name="recall_at_k",
        term="Recall",
        formula="{relevant_hits} / {relevant_items}",
        subject="the share of relevant items found in the top {k}",
        said=("on average, the top {k} hits held", "of a query's relevant items"),
    ),
    QueryMetric(
        name="hit_rate",
        term="Hit rate",
        formula="least({relevant_hits}, 1)",
        subject="the share of queries with a relevant hit in the top {k}",
        said=("the top {k} hits held something relevant for", "of queries"),
        needs_lists=False,
    ),
    QueryMetric(
        name="mrr",
        term="MRR",
        formula="coalesce(1 / {first_place}, 0)",
        subject="the 0 to 1 score for how early the first relevant hit comes",
        said=("on average, the first relevant hit scored", "for its place, where first is 1 and second is 0.5"),
        is_share=False,
        needs_lists=False,
    ),
    QueryMetric(
        name="ndcg_at_k",
        term="nDCG",
        formula="round({gain} / {best_gain}, 12)",  # so that no machine's last digit of a logarithm shows
        subject="the 0 to 1 score for the order of the top {k}",
        said=("on average, the top {k} hits scored", "for their order, where the best possible is 1"),
        is_share=False,
    ),
    QueryMetric(
        name="precision_at_k",  # judged hits give it as a rate of places
        term="Precision",
        formula="{relevant_hits} / {k}",
        subject="the share of the top {k} places that hold a relevant hit",
        said=("a relevant hit stood in", "of the top {k} places"),
    ),
]
QUERY_METRICS = {metric.name: metric for metric in _IN_ORDER}


def _means(terms: "Terms") -> list[Mean]:
    return [metric.at(terms.k) for metric in _IN_ORDER if terms.has_lists or not metric.needs_lists]


def leading_metric(gates: Iterable["Gate"]) -> str:
    """The first that a gate names. A gate on the whole test comes before one on a slice."""
    names = [str(gate.metric) for gate in sorted(gates, key=lambda gate: bool(gate.columns))]
    return next(name for name in (*names, *QUERY_METRICS) if name in QUERY_METRICS)


def _leading_mean(evaluation: "Evaluation") -> Mean | None:
    """None unless every block has its values, as judged hits have none of precision."""
    name = leading_metric(evaluation.gates)
    for results in filter(None, (evaluation, evaluation.baseline)):
        slices = [counts for values in results.slices.values() for counts in values.values()]
        if any(name not in counts.measures for counts in (results.counts, *slices)):
            return None
    return evaluation.own_means.get(name)


_JUDGED_HITS = Kind(
    name="ranking",
    is_ranked=True,
    has_hits=True,
    count_keys=("relevant",),
    roles=("id", "group", "rank", "outcome", "abstained", "eligible", "count"),
    needed_roles=("group", "rank", "outcome"),
    own_means=_means,
    takes_threshold=False,
    takes_label_sample=False,
    main_rate="precision_at_k",
    leading_mean=_leading_mean,
    usual_gates=("precision_at_k",),
    nouns=Nouns(
        request="query",
        requests="queries",
        answer="hit",
        answers="hits",
        right="relevant",
        wrong="not relevant",
        unlabelled="unjudged",
        unanswered="places unfilled",
        total_right="Relevant hits",
    ),
    role_titles={"id": "The hit's id", "group": "The query", "outcome": "Relevant or not"},
)
_LISTS = replace(
    _JUDGED_HITS,
    has_hits=False,
    is_graded=True,
    count_keys=(),
    roles=("id", "group", "retrieved", "relevant", "outcome", "abstained", "eligible", "count"),
    needed_roles=("retrieved", "relevant"),
    nouns=Nouns(
        request="query",
        requests="queries",
        answer="query",
        answers="queries",
        right="scored",
        unlabelled="with no relevant item listed",
    ),
    role_titles={
        "id": "The query's id",
        "retrieved": "The hits, in order",
        "relevant": "The relevant items",
        "outcome": "Whether it answered",
    },
)
RANKING = replace(_JUDGED_HITS, with_lists=_LISTS)
