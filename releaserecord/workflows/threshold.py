from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from releaserecord.assess.results import to_json
from releaserecord.assess.threshold import Choice, Sweep, certify, cheapest
from releaserecord.bundle.checks import cross_check
from releaserecord.bundle.evaluation import Evaluation
from releaserecord.bundle.load import load, read, validate
from releaserecord.bundle.model import Bundle
from releaserecord.bundle.queue import Observed, ReviewQueue
from releaserecord.bundle.rows import Rows
from releaserecord.bundle.scalars import is_placeholder
from releaserecord.evidence.comparing import marks_of, one_per_group
from releaserecord.evidence.counting import totals
from releaserecord.evidence.engine import Engine, open_engine
from releaserecord.evidence.files import refusal
from releaserecord.evidence.identity import check_apart, same_rows
from releaserecord.evidence.queue_log import read_log
from releaserecord.evidence.requests import Requests, read_requests
from releaserecord.evidence.tables import lacks
from releaserecord.problems import Problem, Refusal, quoted, refuse_if_any


@dataclass(frozen=True)
class Picked:
    name: str
    evaluation: Evaluation
    is_cutoff: bool
    target: float | None
    choice: Choice
    grouped: bool

    def to_json(self) -> dict[str, Any]:
        chosen = to_json(self.choice.chosen) or {}
        cutoff = {"cutoff": chosen["threshold"]} if self.is_cutoff else {}
        others = {key: value for key, value in to_json(self.choice).items() if key != "chosen"}
        return chosen | cutoff | {"evaluation": self.name, "target": self.target} | others


def pick(path: Path, rows: Path, risk: float | None, name: str | None = None) -> Picked:
    """The threshold with most coverage whose risk is certified; with no `risk`, the cheapest threshold or cutoff."""
    source = read(path)
    with source.locating(), open_engine() as engine:
        _fill_in(source.parsed.value)
        bundle, problems = validate(source, Bundle)
        # Gates and typed evidence play no part here, and may be waiting for the very threshold that is being chosen.
        refuse_if_any(problems or [p for p in cross_check(bundle) if not {"gates", "risk_coverage"} & set(p.place)])
        name = _evaluation(bundle, name)
        evaluation = bundle.evaluations[name]
        dataset, place = evaluation.dataset, ("evaluations", name, "dataset")
        if dataset.sampling == "enriched" and (risk is not None or dataset.prevalence is None):
            message = "risk and cost depend on the mix, which an enriched set changes"
            raise Refusal(Problem("bad-value", message, place, "use random rows, or `--cheapest` with a `prevalence`"))
        update = {
            "rows": (evaluation.rows or Rows.model_construct(path="")).filtered(
                evaluation.development.where if evaluation.development else None
            ),
            "dataset": dataset.model_copy(update={"label_sample": None}),
        }
        development = read_requests(engine, rows, evaluation.model_copy(update=update))
        if evaluation.rows:
            held_out = read_requests(engine, source.folder / evaluation.rows.path, evaluation)
            compared = check_apart(engine, held_out.identified, development.identified, hits=False)
            if not compared and set(marks_of(held_out)) & set(marks_of(development)):
                raise same_rows(development.loaded)
        queue = _with_log(engine, bundle.review_queue, source.folder) if name in bundle.feeding else None
        is_cutoff, grouped = risk is None and bool(evaluation.cutoff), risk is not None and development.has("group")
        sweep = _sweep(development, queue, is_cutoff, grouped)
        return Picked(
            name, evaluation, is_cutoff, risk, cheapest(sweep) if risk is None else certify(sweep, risk), grouped
        )


def _fill_in(tree: Any) -> None:
    """The value being chosen may still be a placeholder."""
    evaluations = tree.get("evaluations") if isinstance(tree, dict) else None
    for evaluation in evaluations.values() if isinstance(evaluations, dict) else ():
        for block, key in (("abstention", "threshold"), ("cutoff", "at_least")):
            keys = evaluation.get(block) if isinstance(evaluation, dict) else None
            if isinstance(keys, dict) and "rule" not in keys:
                for open_key, stand_in in ((key, "0"), ("chosen_on", "the development rows")):
                    if is_placeholder(keys.get(open_key, "")):
                        keys[open_key] = stand_in


def _evaluation(bundle: Bundle, name: str | None) -> str:
    usable = {key: item for key, item in bundle.evaluations.items() if item.kind != "ranking"}
    scored = [key for key, item in usable.items() if item.cutoff or item.policy.threshold is not None] or list(usable)
    if name in usable or (name is None and len(scored) == 1):
        return name or scored[0]
    message = f"a threshold could be chosen for {quoted(scored)}" if scored else "a ranking has no threshold"
    raise Refusal(Problem("several-runs", message, ("evaluations",), "pick an evaluation with `--evaluation`"))


def _with_log(engine: Engine, queue: ReviewQueue | None, folder: Path) -> ReviewQueue | None:
    if queue is None or queue.log is None:
        return queue
    observed = load(read_log(engine, folder / queue.log.path, queue, queue.log).summary(), Observed)
    if not queue.capacity.handling_time and not any(observed.handling):
        return None
    return queue.model_copy(update={"observed": observed})


def _sweep(requests: Requests, queue: ReviewQueue | None, is_cutoff: bool, grouped: bool) -> Sweep:
    evaluation, role = requests.evaluation, "positive_score" if is_cutoff else "score"
    if not requests.has(role):
        raise Refusal(lacks(requests.loaded, role, f"name it in `rows.columns.{role}`"))
    if not is_cutoff and evaluation.costs.escalation is None:
        raise Refusal(Problem("missing-costs", "a threshold escalates requests, and `costs` has no `escalation`"))
    rows, counted = None, [(outcome, n * (outcome.scope == "eligible")) for outcome, n in totals(requests)]
    if grouped:
        sums = Counter(
            dict(requests.engine.all(f"SELECT kind, count(*) FROM {(rows := one_per_group(requests))} GROUP BY 1"))
        )
        counted = [(outcome, sums[kind]) for kind, outcome in enumerate(requests.outcomes)]
    chosen = [
        outcome.scope == "eligible" and (outcome.state == "answered" if is_cutoff else outcome.has_answer)
        for outcome in requests.outcomes
    ]
    scores = requests.scores(role, 1 if is_cutoff else evaluation.policy.direction, chosen, rows)
    if scores is None:
        raise refusal("bad-number", requests.loaded.path, f"there are no answers, or some have no finite {role}")
    return Sweep(evaluation, queue, counted, scores, is_cutoff)
