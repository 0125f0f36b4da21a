"""One evaluation: its data set, its policy, its evidence and its gates."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, Tag, ValidationInfo, WithJsonSchema

from releaserecord.bundle import scalars
from releaserecord.bundle.base import FIRST, SECOND, Model, Positioned, either, one_of
from releaserecord.bundle.counts import CROSS, Counts, Pairs, Point, Slices
from releaserecord.bundle.metrics import METRICS
from releaserecord.bundle.rows import Reading, Rows
from releaserecord.bundle.scalars import Amount, Count, Name, Names, Number, Share, Text, fold

Kind = Literal["answers", "classes", "ranking"]
Sampling = Literal["random", "curated", "enriched"]
Accept = Literal["at_least", "above", "at_most", "below"]
Rule = Literal["at_least", "at_most", "worsens_at_most"]
RULES: tuple[Rule, ...] = ("at_least", "at_most", "worsens_at_most")
_WHERE = "The filter for these rows, when it is not that of the evaluation's own. `{}` keeps all."


def _split(value: object) -> str:
    if fold(scalars.text(value)).replace("-", "_").replace(" ", "_") != "held_out":
        raise scalars.invalid(f"is `{value}`, but only `held_out` gets a record", code="not-held-out")
    return "held_out"


class Dataset(Model):
    name: Text = Field(description="The name of the test set.")
    split: Annotated[Literal["held_out"], BeforeValidator(_split)] = Field(
        description="`held_out`: the set played no part in building or tuning the system."
    )
    eligibility: Text = Field(description="Which requests count, in words.")
    labels: Text = Field(description="How the labels were made, and by whom or what.")
    sampling: Annotated[Sampling, one_of(Sampling)] = Field(
        description="`random` (from real traffic), `curated` (a benchmark or written cases) or `enriched` "
        "(extra positives)."
    )
    prevalence: Share | None = Field(None, description="For `enriched`: the positives' share of real traffic.")
    label_sample: Text | None = Field(None, description="How the rows marked `sampled` were drawn for labelling.")


class Abstention(Model):
    """Either a `rule`, or a `signal` with its `threshold` and `chosen_on`."""

    rule: Text | None = Field(None, description="When the system abstains, in words.")
    signal: Text | None = Field(None, description="What the score is.")
    threshold: Number | None = Field(None, description="The score that an answer must meet.")
    chosen_on: Text | None = Field(None, description="The data set on which the threshold was chosen: not this one.")
    accept: Annotated[Accept, one_of(Accept)] = Field("at_least", description="Which scores are answered.")

    @classmethod
    def not_a_mapping(cls, value: object, keys: str) -> Exception:
        fix = "write `never`, `{rule: …}` or `{signal: …, threshold: …, chosen_on: …}`"
        return scalars.invalid("is not a policy", fix)

    @property
    def direction(self) -> int:
        """1 when high scores are answered, −1 when low ones are."""
        return 1 if self.accept in ("at_least", "above") else -1

    @property
    def strict(self) -> bool:
        return self.accept in ("above", "below")


Policy = Annotated[
    Annotated[Abstention, Tag(FIRST)] | Annotated[Literal["never"], BeforeValidator(fold), Tag(SECOND)],
    either(lambda value: isinstance(value, str) and fold(value) == "never"),
]


class Cutoff(Model):
    at_least: Number = Field(description="A `positive_score` of this or more predicts the positive class.")
    chosen_on: Text = Field(description="The data set on which the cutoff was chosen: not this one.")


class Costs(Model):
    unit: Text = Field(description="What the costs are measured in, such as `minutes` or `EUR`.")
    wrong_answer: Amount | None = Field(None, description="A wrong answer; for `classes`, any other confusion.")
    false_positive: Amount | None = Field(None, description="For `classes`: a false alarm.")
    false_negative: Amount | None = Field(None, description="For `classes`: a real positive answered as another class.")
    escalation: Amount | None = Field(None, description="A request that goes unanswered.")


def _limit(value: object, info: ValidationInfo) -> float:
    if (metric := METRICS.get(info.data.get("metric", ""))) is None:
        return 0.0  # the metric's own problem is reported
    return {"rate": scalars.share, "count": scalars.count, "cost": scalars.amount}[metric.unit](value)


def _dimension(value: object) -> object:
    return CROSS.join(map(scalars.word, value)) if isinstance(value, list) else value


Limit = Annotated[int | float, BeforeValidator(_limit), WithJsonSchema({"type": ["number", "string"]})]


class Gate(Model):
    metric: Annotated[str, BeforeValidator(scalars.choice(*METRICS)), WithJsonSchema({"enum": list(METRICS)})] = Field(
        description="The figure to judge."
    )
    at_least: Limit | None = Field(None, description="The floor, for a metric where more is better.")
    at_most: Limit | None = Field(None, description="The ceiling, for a metric where less is better.")
    worsens_at_most: Limit | None = Field(None, description="How many points worse than the baseline it may be.")
    each: Annotated[Name, BeforeValidator(_dimension, json_schema_input_type=str | list[str])] | None = Field(
        None, description="Judge every slice of this dimension."
    )
    where: dict[Name, Name] = Field({}, description="Judge one slice: dimension → value.")
    classes: Names = Field([], alias="class", description="The classes to judge. Default: the positive class.")
    why: Text | None = Field(None, description="Why this limit.")

    @property
    def limits(self) -> list[tuple[Rule, float]]:
        return [(rule, limit) for rule in RULES if (limit := getattr(self, rule)) is not None]


class Paired(Model):
    """Set by the tool: what changed for the requests that both systems were given."""

    requests: Count = Field(description="Ids that are in both sets of rows.")
    unmatched: Count = Field(0, description="Eligible requests, or groups, that only one system was given.")
    fixed: Count = Field(description="Wrong before, right now.")
    broken: Count = Field(description="Right before, wrong now.")
    newly_escalated: Count = Field(description="Answered before, escalated now.")
    newly_answered: Count = Field(description="Escalated before, answered now.")


def _only_path(value: object) -> object:
    if isinstance(value, dict):
        raise scalars.invalid("must be only a path", "write `rows: FILE`; the evaluation's own mapping reads that file")
    return value


MappedRows = Annotated[Text, BeforeValidator(_only_path)]


class Baseline(Model):
    """The system that runs today: from `rows`, an earlier `record`, or typed `counts`."""

    name: Text = Field(description="What the baseline is called.")
    rows: MappedRows | None = Field(None, description="Its rows, read with this evaluation's mapping.")
    where: dict[Name, Names] | None = Field(None, description=_WHERE)
    record: Text | None = Field(None, description="The folder of its signed record, which is verified first.")
    abstention: Policy | None = Field(None, description="Its policy, when that differs from this evaluation's.")
    cutoff: Cutoff | None = Field(None, description="Its cutoff, when that differs from this evaluation's.")
    counts: Counts | None = Field(None, description="Its counts.")
    slices: Slices = Field({}, description="Its counts by slice.")
    risk_coverage: list[Point] = Field([], description="Its risk-coverage curve.")
    sampling: Annotated[Sampling, one_of(Sampling)] | None = Field(None, description="Its own set's sampling.")
    paired: Paired | None = Field(None, description="Set by the tool: changes on the same ids.")


class Development(Model):
    rows: MappedRows | None = Field(None, description="The rows that `chosen_on` names, checked for overlap.")
    where: dict[Name, Names] | None = Field(None, description=_WHERE)
    checked: Count | None = Field(None, description="Set by the tool: how many rows were found not to overlap.")


def _sent(value: Any) -> Any:
    return [] if isinstance(value, str) and fold(value) == "none" else scalars.listed(value)


class Evaluation(Positioned):
    kind: Annotated[Kind, one_of(Kind)] = Field(
        description="`answers` (each is right or wrong), `classes` or `ranking`."
    )
    dataset: Dataset = Field(description="The test set: name, split, eligibility, labels and sampling.")
    classes: Names = Field([], description="For `classes`: every class by name.")
    positive_class: Name | None = Field(None, description="For `classes`: the class to catch.")
    sent_to_people: Annotated[list[Name], BeforeValidator(_sent, json_schema_input_type=list[Name] | str)] | None = (
        Field(None, description="For `classes`: the predicted classes that people then handle, or `none`.")
    )
    k: Count | None = Field(None, description="For `ranking`: how many hits count.")
    abstention: Policy = Field(description="`never`, `{rule}`, or `{signal, threshold, chosen_on}`.")
    cutoff: Cutoff | None = Field(None, description="Turns a `positive_score` into a two-class prediction.")
    counts: Counts | None = Field(None, description="Typed counts, instead of `rows`.")
    rows: Rows | None = Field(None, description="A file with one row per request, instead of `counts`.")
    slices: Slices = Field({}, description="With `counts`: dimension → value → counts.")
    no_slices: Text | None = Field(None, description="Why there are no slices. Printed on page 1.")
    risk_coverage: list[Point] = Field([], description="With `counts` and a threshold: the totals at each threshold.")
    costs: Costs = Field(description="What each kind of mistake, and an escalation, costs.")
    gates: list[Gate] = Field(description="The limits that the release must meet.", min_length=1)
    baseline: Baseline | None = Field(None, description="What `worsens_at_most` compares with.")
    development: Development | None = Field(None, description="The set on which the threshold or cutoff was chosen.")
    pairs: list[Pairs] = Field([], description="Set by the tool: counts for pairs of slice values.")
    reading: Reading | None = Field(None, description="Set by the tool: where every row went.")

    @property
    def policy(self) -> Abstention:
        """`never` reads as a policy with no rule and no threshold."""
        return self.abstention if isinstance(self.abstention, Abstention) else Abstention.model_construct()

    @property
    def dimensions(self) -> list[str]:
        return [CROSS.join(columns) for columns in self.rows.slices] if self.rows else sorted(self.slices)

    def as_run_by(self, baseline: Baseline) -> "Evaluation":
        """This evaluation, with the baseline's own policy, cutoff and filter where it has them."""
        own = {"abstention": baseline.abstention or self.abstention, "cutoff": baseline.cutoff or self.cutoff}
        return self.model_copy(update=own | {"rows": self.rows and self.rows.filtered(baseline.where)})

    def classes_of(self, gate: Gate) -> list[str]:
        """The classes that a gate judges; none when its metric is over all classes."""
        return (gate.classes or [str(self.positive_class)]) if METRICS[gate.metric].per_class else []

    def dimension_of(self, gate: Gate) -> str | None:
        """The dimension that a gate's `each` or `where` names, in any order and letter case."""
        wanted = sorted(map(fold, (gate.each or CROSS.join(gate.where)).split(CROSS)))
        return next((name for name in self.dimensions if sorted(map(fold, name.split(CROSS))) == wanted), None)
