"""Blocks of counts, as they are typed."""

import math
from collections import Counter
from typing import Annotated

from pydantic import BeforeValidator, Field, Tag

from releaserecord.bundle.keys.base import FIRST, SECOND, Model, Positioned, SetByTool, either
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Count, Name, Number, Text, Word, invalid
from releaserecord.record.counted.counts import LabelAudit, Spread
from releaserecord.record.counted.groups import Checked, Product, SentAmong
from releaserecord.record.counted.named import Bin, Values
from releaserecord.record.counted.score_order import ScoreOrder


class _WholeNumbers(Model):
    """A block that people are tempted to give as one ratio."""

    @classmethod
    def not_a_mapping(cls, keys: str) -> Exception:
        message = "needs the counts behind it, not a single figure"
        return invalid(message, f"give whole numbers, as `{{{keys}}}`", "ratio-without-counts")


class Coverage(_WholeNumbers):
    """How many requests were eligible, and how many were answered."""

    eligible: Count = Field(description="The requests that count, answered or not.")
    answered: Count = Field(description="The eligible requests that the system answered.")
    errored: Count = Field(0, description="The unanswered requests that ended in an error.")
    ineligible: Count = Field(0, description="Requests outside the eligibility rule: shown, and in no denominator.")


class LabelCompletion(_WholeNumbers):
    """How many of the answers have a label."""

    labelled: Count = Field(description="Answers known to be right or wrong. For `ranking`: judged hits in the top k.")
    unlabelled: Annotated[
        Annotated[Count, Tag(FIRST)] | Annotated[dict[Word, Count], Tag(SECOND)],
        either(lambda value: isinstance(value, dict)),
    ] = Field(description="Answers with no label. For `classes`, per predicted class when above 0.")


class FourCounts(Model):
    """The confusion of two classes."""

    tp: Count = Field(description="Real positives that were predicted positive.")
    fp: Count = Field(description="Real negatives that were predicted positive: false alarms.")
    tn: Count = Field(description="Real negatives that were predicted negative.")
    fn: Count = Field(description="Real positives that were predicted negative: misses.")


def _is_four_counts(value: object) -> bool:
    """A matrix may have a class called `tp`, but then that holds a row and not a count."""
    if not isinstance(value, dict):
        return False
    return any(key in FourCounts.model_fields and not isinstance(cell, dict) for key, cell in value.items())


class Review(_WholeNumbers):
    """What became of the escalations."""

    right: Count = Field(description="Escalations that a person resolved correctly.")
    wrong: Count = Field(description="Escalations that a person resolved wrongly.")
    unresolved: Count = Field(description="Escalations with no known result.")


AtEachEnd = Annotated[list[Count], Field(min_length=2, max_length=2)]
Squares = dict[Word, AtEachEnd]

Sums = Annotated[list[Count], Field(min_length=4, max_length=4)]
Ends = Annotated[list[Sums], Field(min_length=2, max_length=2)]


class Groups(Model):
    """Repeats or turns of one request. For each rate: the sum over groups of (its part of the denominator) squared."""

    count: Count = Field(description="How many groups the eligible requests form.")
    squares: Squares = Field(description="Metric → that sum at the least and at the most end of its range.")
    classes: dict[Word, Squares] = Field({}, description="The same for the rates of each class.")
    succeeded: Count | None = Field(None, description="The groups in which every request is answered and right.")
    unlabelled: Count = Field(0, description="The groups that only missing labels keep from success.")
    sums: dict[Word, Ends] = Field(
        {},
        description="Metric → `[Σm², Σwm, Σw², the largest m]` at each end of its range, where a group has m requests "
        "in the denominator and w in the numerator.",
    )
    class_sums: dict[Word, dict[Word, Ends]] = Field({}, description="The same for the rates of each class.")
    check_sums: dict[Name, Ends] = Field({}, description="The same for the share of answers that pass each check.")
    audit_sums: dict[Checked, Sums] = Field({}, description="Those sums for the checked answers that are wrong.")
    sent_sums: Annotated[dict[SentAmong, Ends], SetByTool("`rows`")] = Field(
        {}, description="Set by the tool: the same for the share that is sent to people."
    )
    products: Annotated[list[Product], SetByTool("`rows`")] = Field(
        [], description="Set by the tool: the sums behind a cost or a projected rate."
    )


class CheckCounts(_WholeNumbers):
    """How the answers did on one check. These add up to the answers."""

    passed: Count = Field(description="Answers that pass the check.")
    failed: Count = Field(description="Answers that fail it.")
    unlabelled: Count = Field(0, description="Answers with no result for it.")


def _values(typed: object) -> object:
    """A measure's values are typed as value → count. A counted bundle has them in bins."""
    if not isinstance(typed, dict):
        fix = "give each value with its count, as `{1: 4, 2: 10, missing: 3}`"
        raise invalid("needs the counts behind it", fix, "ratio-without-counts")
    if "bins" in typed:
        return typed
    requests: Counter[float] = Counter()
    for value, n in typed.items():
        if value != "missing":
            requests[scalars.quantity(value)] += scalars.count(n)
    return Values(
        total=math.fsum(value * n for value, n in requests.items()),
        missing=scalars.count(typed.get("missing", "0")),
        bins=[Bin(value, value, n) for value, n in sorted(requests.items()) if n],
    )


MeasureCounts = Annotated[Values, BeforeValidator(_values), scalars.schema("object")]


class AuditedAnswers(_WholeNumbers):
    """The answers that people checked, among those with one of the judge's verdicts."""

    answers: Count = Field(description="How many were drawn for people to check.")
    wrong: Count = Field(description="Those that people found wrong, or gave no verdict on.")
    no_verdict: Count = Field(0, description="Among the wrong: drawn, and not checked.")
    wrong_outside: Count = Field(0, description="Answers that were not drawn, and are known to be wrong.")


class Audit(Model):
    """What people found when they checked a random sample of a judge's verdicts."""

    flagged: AuditedAnswers = Field(description="Among the answers that the judge calls wrong, or gives no verdict on.")
    passed: AuditedAnswers = Field(description="Among the answers that the judge calls right.")


class Counts(Positioned):
    """What happened to a set of requests: a whole test, one slice, or the rows drawn for labelling."""

    coverage: Coverage = Field(description="How many requests were eligible, and how many were answered.")
    label_completion: LabelCompletion = Field(description="How many of the answers have a label.")
    wrong: Count | None = Field(None, description="For `answers`: the wrong ones among the labelled.")
    support: dict[Word, Count] | None = Field(
        None, description="For `classes`: the eligible requests known to belong to each class, escalated ones included."
    )
    confusion: (
        Annotated[
            Annotated[dict[Word, dict[Word, Count]], Tag(FIRST)] | Annotated[FourCounts, Tag(SECOND)],
            either(_is_four_counts),
        ]
        | None
    ) = Field(None, description="For `classes`: labelled answers as actual → predicted → count, or {tp, fp, tn, fn}.")
    relevant: Count | None = Field(None, description="For `ranking`: the relevant hits among the judged.")
    relevant_squares: AtEachEnd | None = Field(
        None,
        description="For `ranking`: the sum of each query's relevant hits squared, without unjudged hits and with.",
    )
    review: Review | None = Field(None, description="What became of the escalations.")
    groups: Groups | None = Field(None, description="Group sizes, when requests are repeats or turns.")
    checks: dict[Name, CheckCounts] = Field({}, description="For each check: how the answers did on it.")
    measures: dict[Name, MeasureCounts] = Field(
        {}, description="For each measure: value → count, and `missing` for those with no value."
    )
    audit: Audit | None = Field(None, description="People's verdicts on a random sample of the judge's.")
    sample: "Counts | None" = Field(None, description="The same counts for the rows drawn for labelling.")
    label_audit: Annotated[LabelAudit | None, SetByTool("counting the `rows`")] = Field(
        None, description="For `classes` and `scores`: people's labels for a random sample of a judge's rows."
    )
    spread: Annotated[Spread | None, SetByTool("counting the `rows`")] = Field(
        None, description="How the drawn rows are spread over scores and the other dimensions."
    )
    score_order: Annotated[ScoreOrder | None, SetByTool("counting the `rows`")] = Field(
        None, description="For a gate on `auc`: how the `positive_score` orders the real cases and the others."
    )


Slices = dict[Name, dict[Word, Counts]]


class Point(Model):
    """The totals that another threshold would give."""

    threshold: Number | None = Field(None, description="Read with the evaluation's `accept`. Absent: answer all.")
    answered: Count = Field(description="Requests answered at this threshold.")
    wrong: Count = Field(description="Wrong answers at this threshold.")
    unlabelled: Count | None = Field(None, description="Answers with no label at this threshold.")
    fp: Count | None = Field(None, description="For `classes`: the false positives among the wrong.")
    fn: Count | None = Field(None, description="For `classes`: the false negatives among the wrong.")
    name: Text | None = Field(None, description="Names a policy, for the break-even between policies.")
    total: Annotated[Number | None, SetByTool("counting the `rows`")] = Field(
        None, description="For `scores`: the sum of the quality's values at this threshold."
    )
