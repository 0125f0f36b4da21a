"""One evaluation: its data set, its evidence, when its system answers, and its gates."""

from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, Field, Tag, ValidationInfo, model_validator

from releaserecord.bundle import limits
from releaserecord.bundle.keys.base import FIRST, SECOND, FileName, Model, Positioned, SetByTool, either, one_of
from releaserecord.bundle.keys.classes import Classes, spelt_out
from releaserecord.bundle.keys.counts import Counts, Point, Slices
from releaserecord.bundle.keys.named import Checks, Measures
from releaserecord.bundle.keys.rows import Paths, Rows
from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.python_values import frame_name
from releaserecord.bundle.parsing.scalars import Amount, Count, Judge, Name, Names, Number, Share, Text, Word, YesOrNo
from releaserecord.record.counted import evaluation as stored
from releaserecord.record.counted.counts import Pairs
from releaserecord.record.counted.evaluation import Sampling, Split
from releaserecord.record.counted.gate import LIMIT_KEYS
from releaserecord.record.counted.named import is_share
from releaserecord.record.counted.paired import Paired, Unshared
from releaserecord.record.counted.reading import Reading
from releaserecord.record.counted.slices import crossed
from releaserecord.record.counted.terms import Accept, Terms
from releaserecord.record.kinds import KindName
from releaserecord.record.metrics import METRICS, CountMetric
from releaserecord.text import fold


def _metric(value: object) -> str:
    return scalars.choice(*METRICS)(value)


def _limit(value: object, info: ValidationInfo) -> float:
    """A limit is read in the unit of what it limits."""
    if info.data.get("measure"):
        return scalars.quantity(value)
    if info.data.get("check"):
        return scalars.share(value)
    metric = METRICS.get(info.data.get("metric", ""))
    if metric is None:
        return 0.0  # the gate has no usable subject, and that problem is reported
    if metric.is_a_share:
        return scalars.share(value)
    if isinstance(metric, CountMetric):
        return scalars.count(value)
    return scalars.amount(value)


def _dimension(value: object) -> object:
    if isinstance(value, list):
        return crossed(map(scalars.word, value))
    return value


Limit = Annotated[int | float, BeforeValidator(_limit), scalars.schema(["number", "string"])]


class Gate(Model):
    """A limit that the release must meet."""

    metric: Annotated[str, BeforeValidator(_metric)] | None = Field(None, description="The figure to judge.")
    check: Name | None = Field(None, description="Instead of `metric`: the check whose pass rate is judged.")
    measure: Name | None = Field(None, description="Instead of `metric`: the measure to judge.")
    percentile: Number | None = Field(None, description="For a measure: the percentile, such as 95. Default: the mean.")
    at_least: Limit | None = Field(None, description="The floor, for a metric where more is better.")
    at_most: Limit | None = Field(None, description="The ceiling, for a metric where less is better.")
    worsens_at_most: Limit | None = Field(None, description="How many points worse than the baseline it may be.")
    improves_at_least: Limit | None = Field(None, description="How many points better than the baseline it must be.")
    gap_at_most: Share | None = Field(None, description="How many points one slice of `each` may differ from another.")
    each: Annotated[Name, BeforeValidator(_dimension, json_schema_input_type=str | list[str])] | None = Field(
        None, description="Judge every slice of this dimension."
    )
    where: dict[Name, Name] = Field({}, description="Judge one slice: dimension → value.")
    classes: Names = Field(
        [], alias="class", description="The classes to judge, or `each`. Default: the positive class."
    )
    why: Text | None = Field(None, description="Why this limit.")

    @property
    def is_against_baseline(self) -> bool:
        return self.worsens_at_most is not None or self.improves_at_least is not None


class Abstention(Model):
    """Either a `rule`, or a `signal` with its `threshold` and `chosen_on`."""

    rule: Text | None = Field(None, description="When the system abstains, in words.")
    signal: Text | None = Field(None, description="What the score is.")
    threshold: Number | None = Field(None, description="The score that an answer must meet.")
    chosen_on: Text | None = Field(None, description="The data set on which the threshold was chosen: not this one.")
    accept: Annotated[Accept, one_of(Accept)] = Field("at_least", description="Which scores are answered.")

    @classmethod
    def not_a_mapping(cls, keys: str) -> Exception:
        fix = "write `never`, `{rule: …}` or `{signal: …, threshold: …, chosen_on: …}`"
        return scalars.invalid("is not a policy", fix)


Policy = Annotated[
    Annotated[Abstention, Tag(FIRST)] | Annotated[Literal["never"], BeforeValidator(fold), Tag(SECOND)],
    either(lambda value: isinstance(value, str) and fold(value) == "never"),
]


class Cutoff(Model):
    """Turns a score into a prediction between two classes."""

    at_least: Number = Field(description="A `positive_score` of this or more predicts the positive class.")
    chosen_on: Text = Field(description="The data set on which the cutoff was chosen: not this one.")


_WHERE = "The filter for these rows, when it is not that of the evaluation's own. `{}` keeps all."
_FROM_ROWS = SetByTool("counting the `rows`")
_WITH_LEFT_OUT = "Set by the tool: the same counts, with the rows that a filter left out."


def _split(value: object) -> str:
    split = scalars.keyword(value)
    if split not in get_args(Split):
        message = f"is `{value}`, but only `held_out`, `production` or `regression` gets a record"
        raise scalars.invalid(message, code="not-held-out")
    return split


class Dataset(Model):
    """The test set."""

    name: Text = Field(description="The name of the test set.")
    split: Annotated[Split, BeforeValidator(_split)] = Field(
        description="`held_out`: the set played no part in building or tuning the system. `production`: a fresh "
        "sample of live traffic. `regression`: a suite of known cases."
    )
    eligibility: Text = Field(description="Which requests count, in words.")
    labels: Text = Field(description="How the labels were made, and by whom or what.")
    sampling: Annotated[Sampling, one_of(Sampling)] = Field(
        description="`random` (from real traffic), `curated` (a benchmark or written cases) or `enriched` "
        "(extra positives)."
    )
    prevalence: Share | None = Field(None, description="For `enriched`: the positives' share of real traffic.")
    label_sample: Text | None = Field(None, description="How the rows marked `sampled` were drawn for labelling.")
    judge: Judge = Field(None, description="The model that made the labels, or `none`.")
    size: Count | None = Field(
        None, description="How many requests, or groups, the test was meant to have. Any other number is refused."
    )


class Costs(Model):
    """What each kind of mistake, and an escalation, costs."""

    unit: Text = Field(description="What the costs are measured in, such as `minutes` or `EUR`.")
    wrong_answer: Amount | None = Field(None, description="A wrong answer; for `classes`, any other confusion.")
    false_positive: Amount | None = Field(None, description="For `classes`: a false alarm.")
    false_negative: Amount | None = Field(None, description="For `classes`: a real positive answered as another class.")
    escalation: Amount | None = Field(None, description="A request that goes unanswered.")


def _only_path(value: object) -> object:
    if isinstance(value, dict) and list(value) == ["data"]:
        return frame_name(value["data"])
    if isinstance(value, dict):
        raise scalars.invalid("must be only a path", "write `rows: FILE`; the evaluation's own mapping reads that file")
    return value


MappedRows = Annotated[Paths, BeforeValidator(_only_path)]


class Baseline(Model):
    """The system that runs today: from `rows`, an earlier `record`, or typed `counts`."""

    name: Text = Field(description="What the baseline is called.")
    rows: MappedRows | None = Field(None, description="Its rows, read with this evaluation's mapping.")
    where: dict[Name, Names] | None = Field(None, description=_WHERE)
    out_of_scope: Text | None = Field(None, description="Why the rows that its filter leaves out are not compared.")
    record: FileName | None = Field(None, description="The folder of its signed record, which is verified first.")
    abstention: Policy | None = Field(None, description="Its policy, when that differs from this evaluation's.")
    cutoff: Cutoff | None = Field(None, description="Its cutoff, when that differs from this evaluation's.")
    counts: Counts | None = Field(None, description="Its counts.")
    slices: Slices = Field({}, description="Its counts by slice.")
    risk_coverage: list[Point] = Field([], description="Its risk-coverage curve.")
    sampling: Annotated[Sampling, one_of(Sampling)] | None = Field(None, description="Its own set's sampling.")
    unchanged: Text | None = Field(None, description="Why its results are byte for byte this release's.")
    shared_ids: Annotated[Count | None, SetByTool("`baseline.rows`")] = Field(
        None, description="Set by the tool: how many requests both files have."
    )
    same_test: Annotated[bool | None, SetByTool("`baseline.record`")] = Field(
        None, description="Set by the tool: whether its record was of this same test."
    )
    pairs: Annotated[list[Pairs], _FROM_ROWS] = Field(
        [], description="Set by the tool: counts for pairs of slice values."
    )
    reading: Annotated[Reading | None, _FROM_ROWS] = Field(None, description="Set by the tool: where every row went.")
    with_left_out: Annotated[stored.Baseline | None, _FROM_ROWS] = Field(None, description=_WITH_LEFT_OUT)
    paired: Annotated[Paired | None, SetByTool("`baseline.rows`")] = Field(
        None, description="Set by the tool: changes on the same ids."
    )
    unshared: Annotated[list[Unshared], SetByTool("`baseline.rows`")] = Field(
        [], description="Set by the tool: the requests that only one system was given."
    )

    @property
    def sources(self) -> list[str]:
        """Those of `rows`, `record` and `counts` that are given. There must be one."""
        return [key for key in ("rows", "record", "counts") if getattr(self, key) is not None]


class Development(Model):
    """The set on which the threshold or cutoff was chosen."""

    rows: MappedRows | None = Field(None, description="The rows that `chosen_on` names, checked for overlap.")
    where: dict[Name, Names] | None = Field(None, description=_WHERE)
    checked: Annotated[Count | None, SetByTool("`development.rows`")] = Field(
        None, description="Set by the tool: how many rows were found not to overlap."
    )


def _sent(value: object) -> object:
    if isinstance(value, str) and fold(value) == "none":
        return []
    return scalars.listed(value)


def _with_shares(gates: object, info: ValidationInfo) -> object:
    """A limit on a relative error may be written in percent. On another measure, `10%` could mean 10 or 0.1."""
    measures = (info.data or {}).get("measures")
    if not isinstance(gates, list) or not isinstance(measures, dict):
        return gates
    shares = [name for name, measure in measures.items() if is_share(vars(measure).get("of"))]
    return [
        {key: scalars.without_percent(value) if key in LIMIT_KEYS else value for key, value in gate.items()}
        if isinstance(gate, dict) and gate.get("measure") in shares
        else gate
        for gate in gates
    ]


def _top_hits(k: int) -> int:
    if not 1 <= k <= limits.TOP_HITS:
        raise scalars.invalid(f"must be from 1 to {limits.TOP_HITS:,}")
    return k


class Evaluation(Positioned):
    """One test of the system, with the limits that it must meet."""

    kind: Annotated[KindName, one_of(KindName)] = Field(
        description="`answers` (each is right or wrong), `classes`, `scores` (each is graded) or `ranking`."
    )
    dataset: Dataset = Field(description="The test set: name, split, eligibility, labels and sampling.")
    classes: Classes = Field([], description="For `classes`: every class by name, or the file's word → its name.")
    class_words: dict[Word, Name] = Field({}, description="Set by the tool: `classes`, where that is a mapping.")
    positive_class: Annotated[Name, scalars.schema(["string", "number", "boolean", "array"], maxItems=0)] | None = (
        Field(
            None, description="For `classes`: the class to catch, or `none` if no class matters more than the others."
        )
    )
    no_positive_class: YesOrNo = Field(False, description="Set by the tool: whether `positive_class` is `none`.")
    sent_to_people: Annotated[list[Name], BeforeValidator(_sent, json_schema_input_type=list[Name] | str)] | None = (
        Field(None, description="For `classes`: the predicted classes that people then handle, or `none`.")
    )
    k: Annotated[Count, AfterValidator(_top_hits)] | None = Field(
        None, description="For `ranking`: how many hits count."
    )
    quality: Name | None = Field(None, description="For `scores`: the measure that says how good an answer is.")
    abstention: Policy = Field(description="`never`, `{rule}`, or `{signal, threshold, chosen_on}`.")
    cutoff: Cutoff | None = Field(None, description="Turns a `positive_score` into a two-class prediction.")
    counts: Counts | None = Field(None, description="Typed counts, instead of `rows`.")
    rows: Rows | None = Field(None, description="A file with one row per request, instead of `counts`.")
    slices: Slices = Field({}, description="With `counts`: dimension → value → counts.")
    no_slices: Text | None = Field(None, description="Why there are no slices. Printed on page 1.")
    risk_coverage: list[Point] = Field([], description="With `counts` and a threshold: the totals at each threshold.")
    checks: Checks = Field({}, description="By name: a yes or a no for each answer.")
    measures: Measures = Field({}, description="By name: a number for each request.")
    right_when: Names = Field([], description="Instead of an `outcome`: the checks that a right answer passes.")
    costs: Costs | None = Field(
        None, description="What each kind of mistake, and an escalation, costs. A regression suite needs none."
    )
    no_costs: Text | None = Field(None, description="Why there are no costs. Printed on page 1.")
    gates: Annotated[list[Gate], BeforeValidator(_with_shares)] = Field(
        description="The limits that the release must meet.", min_length=1
    )
    baseline: Baseline | None = Field(None, description="The system that this release is compared with.")
    development: Development | None = Field(None, description="The set on which the threshold or cutoff was chosen.")
    pairs: Annotated[list[Pairs], _FROM_ROWS] = Field(
        [], description="Set by the tool: counts for pairs of slice values."
    )
    has_lists: Annotated[scalars.YesOrNo | None, _FROM_ROWS] = Field(
        None, description="Set by the tool: whether a ranking's rows are queries."
    )
    reading: Annotated[Reading | None, _FROM_ROWS] = Field(None, description="Set by the tool: where every row went.")
    with_left_out: Annotated[stored.Results | None, _FROM_ROWS] = Field(None, description=_WITH_LEFT_OUT)

    @model_validator(mode="before")
    @classmethod
    def _spell_out_classes(cls, data: Any) -> Any:
        return spelt_out(data) if isinstance(data, dict) else data

    def terms(self) -> Terms:
        """The terms as they are stored. Raises `Broken` if one of them is."""
        return self.stored_as(Terms)

    @property
    def is_regression(self) -> bool:
        """Whether it is a suite of known cases. One whose split is broken is held to the rules for a test."""
        if self.is_broken("dataset") or self.dataset.is_broken("split"):
            return False
        return self.dataset.split == "regression"

    @property
    def policy(self) -> Abstention:
        """`never` reads as a policy with no rule and no threshold."""
        if isinstance(self.abstention, Abstention):
            return self.abstention
        return Abstention.model_construct()

    @property
    def dimensions(self) -> list[str]:
        """The dimensions that are typed, or that will be counted from the rows."""
        if self.rows:
            return [crossed(columns) for columns in self.rows.slices]
        return sorted(self.slices)

    def as_run_by(self, baseline: Baseline) -> "Evaluation":
        """This evaluation, with the baseline's own policy, cutoff and filter where it has them."""
        return self.but(
            abstention=baseline.abstention or self.abstention,
            cutoff=baseline.cutoff or self.cutoff,
            rows=self.rows.filtered(baseline.where, baseline.out_of_scope) if self.rows else None,
        )
