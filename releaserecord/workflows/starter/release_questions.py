"""The second half of the list: what no file can say. That is the release, the test, the limits and the queue."""

import os
import re
from contextlib import suppress
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any

from releaserecord.bundle.parsing import scalars
from releaserecord.problems import Place, dotted
from releaserecord.record.counted.gate import LIMIT_KEYS
from releaserecord.record.kinds.ranking import QUERY_METRICS
from releaserecord.record.metrics import METRICS
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.report.words.prose import capitalised
from releaserecord.stats.sample_size import size_to_pass
from releaserecord.workflows.starter.draft import TODO
from releaserecord.workflows.starter.question import Changes, Choice, Entries, Filled, Known, Question

_LOG_ROLES = {
    "id": "identifies each escalation",
    "arrived": "says when a request joined the queue",
    "started": "says when its review started",
    "resolved": "says when it was resolved",
}


def release(known: Known) -> Entries:
    yield Question(("release", "system"), "What is the system called?")
    yield Question(("release", "version"), "Which version is being released?")
    yield Question(("release", "purpose"), "What does it do?", "Say it in a sentence.")
    yield Question(("release", "owner"), "Which team answers for it?")


def dataset(known: Known) -> Entries:
    at = known.place("dataset")
    if name := _name_of_files(known.answer("rows", "path")):
        yield Filled((*at, "name"), name)
    else:
        yield Question((*at, "name"), "What is the test set called?")
    warning = "Such a test gets no record, as it flatters the system. Test it on requests that it has never met."
    splits = [
        Choice("No, they were held out", "held_out"),
        Choice("No, they are live traffic, for a review of a released system", "production"),
        Choice("Yes, or I do not know", "development", warning=warning),
    ]
    words = "Did these requests play any part in building or tuning the system?"
    yield Question(
        (*at, "split"),
        words,
        choices=splits,
        in_the_file="held_out, if it played no part in building or tuning the system",
    )
    samplings = [Choice("At random, from real traffic", "random"), Choice("By hand, or a benchmark", "curated")]
    if known.has_positive_class or not (known.kind.has_classes or known.kind.is_graded or known.kind.is_ranked):
        samplings.append(Choice("From real traffic, with extra cases of the sort to catch", "enriched"))
    yield Question((*at, "sampling"), "How were they picked?", choices=samplings)
    yield Question((*at, "eligibility"), "Which requests count?", "Such as: Every question from a signed-in customer.")
    yield from _labels(known)
    if known.proposal.needs_size:
        hint = "The file does not show that it is whole."
        yield Question((*at, "size"), "How many requests was the test meant to have?", hint)
    if known.answer("rows", "columns", "sampled") not in (None, "none") and not known.has("rows", "columns", "audit"):
        yield Question((*at, "label_sample"), "How were the rows that are marked as sampled drawn?")


def _name_of_files(given: object) -> str | None:
    """What their names share, with no suffix and no wildcard."""
    paths = [Path(str(path)) for path in (given if isinstance(given, list) else [given]) if path]
    for names in ([path.name for path in paths], [path.parent.name for path in paths]):
        shared = re.split(r"[*?\[]", os.path.commonprefix(names))[0]  # noqa: RUF071 (these are names, not paths)
        name = re.sub(r"(\.[a-zA-Z]\w*)+$", "", shared).strip(" ._-")
        if not scalars.is_placeholder(name):
            return name
    return None


def _labels(known: Known) -> Entries:
    """One choice gives both keys, unless a model is the judge."""
    labels, judge = known.place("dataset", "labels"), known.place("dataset", "judge")
    quality = known.proposal.quality
    if logged := known.proposal.judge or (quality and quality.judge):
        yield Filled(judge, logged)
    elif known.answer("rows", "columns", "audit") not in (None, "none"):
        yield Question(judge, "Which model was the judge whose labels people checked?", "Its name and rubric.")
    if known.draft.answer_at(judge):
        yield Question(labels, "How were the labels made?", "Say it in a sentence.")
        return
    choices = [
        Choice("People", "People made them.", {judge: "none"}),
        Choice("A program with fixed rules, such as tests", "A program made them, by fixed rules.", {judge: "none"}),
        Choice("A model, as a judge", "A model made them."),
        Choice("No model; I will say how in my own words", None, {judge: "none"}),
    ]
    words = "Who or what made the labels, which say how good each answer was?"
    if known.proposal.looks_judged:
        words += " The columns' names suggest a model."
    yield Question(labels, words, choices=choices, in_the_file="Who or what made the labels, and how?")
    yield Question(judge, "Which model was the judge?", "Its name and rubric; or none.")


def costs(known: Known) -> Entries:
    if known.answer("no_costs"):
        return
    if known.kind.is_ranked and known.kind.is_graded:
        yield Filled(known.place("no_costs"), "Each query is scored, so none is a mistake with a cost.")
        return
    priced = _what_has_a_cost(known)
    unknown = {known.place("no_costs"): "Nobody has measured what a mistake costs."}
    choices = [Choice("No, nobody has measured it", None, unknown), Choice("Yes, I can give figures", {"unit": TODO})]
    keys = ", ".join(f"{key}: …" for key in ("unit", *priced))
    forms = f"{{{keys}}}; or `no_costs: REASON` in its place"
    yield Question(known.place("costs"), "Is it known what a mistake costs?", choices=choices, in_the_file=forms)
    if isinstance(known.answer("costs"), dict):
        yield Question(known.place("costs", "unit"), "In what unit?", "Such as minutes or EUR.")
        yield from (Question(known.place("costs", key), f"What does {what} cost?") for key, what in priced.items())


def _what_has_a_cost(known: Known) -> dict[str, str]:
    priced = {}
    if known.has_positive_class:
        priced = {"false_positive": "a false alarm", "false_negative": "a missed case"}
        if len(known.classes) > 2:
            priced["wrong_answer"] = "any other mistake"
    elif not known.kind.is_graded:
        priced["wrong_answer"] = "a wrong answer"
    if known.may_go_unanswered:
        priced["escalation"] = "a request with no answer"
    return priced


def limits(known: Known) -> Entries:
    """The gates that a bundle must have. No limit is ever suggested."""
    place = known.place("gates")
    if known.kind.is_ranked and known.kind.is_graded:
        if not known.answer("gates") or known.has("gates", 0, "metric"):
            choices = [Choice(capitalised(METRICS[name].meaning), name) for name in QUERY_METRICS]
            yield Question((*place, 0, "metric"), "Which figure must meet a limit?", choices=choices)
    else:
        yield Filled(place, _usual_gates(known))
    gates = known.answer("gates")
    if not isinstance(gates, list) or not all(isinstance(gate, dict) for gate in gates):
        return
    if known.may_go_unanswered and not any(gate.get("metric") == COVERAGE.name for gate in gates):
        yield Filled((*place, len(gates)), {"metric": COVERAGE.name})
    for index, gate in enumerate(known.answer("gates")):
        has_limit = any(gate.get(key, TODO) != TODO for key in LIMIT_KEYS)
        if not has_limit and gate.keys() <= {"metric", "measure", "at_least", "at_most"}:
            yield _which_limit(known, index, gate)


def _usual_gates(known: Known) -> list[dict[str, str]]:
    if known.kind.has_quality:
        return [{"measure": known.answer("quality") or TODO}]
    if known.kind.has_classes and not known.has_positive_class:
        return [{"metric": RISK.name}]
    return [{"metric": name} for name in known.kind.usual_gates]


def _which_limit(known: Known, index: int, gate: dict[str, Any]) -> Question:
    hint = "Give what the release needs, whatever this test shows."
    if metric := METRICS.get(str(gate.get("metric"))):
        rule, subject = str(metric.rule), metric.meaning
        if not subject.startswith(("the ", "one ")):
            subject = f"the share of {subject}"
        hint += " Write a share with a % sign."
    else:
        measure = known.answer("measures", str(gate.get("measure"))) or {}
        is_lower_better = isinstance(measure, dict) and (measure.get("better") == "lower" or "of" in measure)
        rule, subject = "at_most" if is_lower_better else "at_least", f"the mean of `{gate.get('measure', 'it')}`"
    rule = next((key for key in LIMIT_KEYS if key in gate), rule)
    gates = deepcopy(known.answer("gates"))

    def read(text: str) -> Changes:
        return {known.place("gates"): [*gates[:index], gate | {rule: text}, *gates[index + 1 :]]}

    words = f"{capitalised(subject)} must be {rule.replace('_', ' ')} what?"
    in_the_file = f"{capitalised(subject)}. Fix the limit before you look at the results."
    remark = partial(_if_too_small, known, gate, rule)
    return Question(known.place("gates", index, rule), words, hint, in_the_file=in_the_file, read=read, remark=remark)


def _if_too_small(known: Known, gate: dict[str, Any], rule: str, limit: str) -> str:
    """Whether even a faultless result would miss the limit. That rests on the test's size, and on no result."""
    if known.counts is None:
        return ""
    metric = METRICS.get(str(gate.get("metric")))
    size, unit = known.counts.answers, known.kind.nouns.requests if known.kind.is_ranked else "answers"
    if metric is COVERAGE:
        size, unit = known.counts.requests, known.kind.nouns.requests
    elif metric and metric.per_class:
        size, unit = known.counts.by_label[known.answer("positive_class")], "real cases"
    needed = None
    with suppress(ValueError, TypeError, ZeroDivisionError):  # the gate is of a sort whose size is not worked out
        if metric:
            share = scalars.share(limit)
        else:
            least, greatest = map(scalars.quantity, known.answer("measures", str(gate.get("measure")), "range"))
            share = (scalars.quantity(limit) - least) / (greatest - least)
        room = share if rule == "at_most" else 1 - share
        if room <= 0:
            return "No test can show that, however large it is."
        needed = size_to_pass(0, room)
    if needed is None or needed <= size:
        return ""
    return (
        f"This test is too small to show that. It has {size:,} {unit}, and even a faultless result would need "
        f"{needed:,}. `releaserecord size` plans a larger one."
    )


def queue(known: Known) -> Entries:
    """Who takes what the system passes on."""
    if known.kind.has_classes:
        choices = [Choice("No", "none", stands_alone=True), *(Choice(f"Yes: {name}", name) for name in known.classes)]
        words = "Do people then handle the requests that it puts in some class?"
        hint = "Those classes, or none."
        yield Question(known.place("sent_to_people"), words, hint, choices, takes_several=True)
    sends_a_class = known.answer("sent_to_people") not in (None, "none", [])
    if not (known.abstains or sends_a_class or known.draft.get(("queue",))):
        return
    has_log = known.draft.get(("queue", "log")) is not None
    if not has_log and known.draft.answer_at(("queue", "wait_target")) is None:
        choices = [Choice("People", "review"), Choice("Another system", "system"), Choice("Nobody", "unresolved")]
        forms = "review, by people; or system or unresolved, which take only an owner and a fallback"
        yield Question(
            ("queue", "route"), "Who takes the requests that it passes on?", choices=choices, in_the_file=forms
        )
    route = known.draft.answer_at(("queue", "route"))
    if route == "system":
        yield Question(("queue", "system"), "What is that system called?")
    yield Question(("queue", "owner"), "Which team answers for those requests?")
    yield Question(("queue", "fallback"), "What does the user get when nobody takes the request?")
    if route not in ("system", "unresolved"):
        yield from _review(known, has_log)
    if has_log:
        yield from _log(known)


def _review(known: Known, has_log: bool) -> Entries:
    yield Question(("queue", "wait_target", "within"), "How soon must a review start?", "Such as 15 min or 2 days.")
    yield Question(("queue", "wait_target", "share"), "For what share of requests?", "Such as 90%.")
    if not has_log:
        yield Question(("queue", "unresolved"), "How many requests are waiting now?")
    at: Place = ("queue", "capacity")
    choices = [
        Choice("No, so the queue will be unproven", "unmeasured"),
        Choice("Yes, I can give figures", dict.fromkeys(("reviewers", "handling_time", "measured_on"), TODO)),
    ]
    forms = "unmeasured; or {reviewers: …, handling_time: …, measured_on: …} beside `load: {requests_per_hour: …}`"
    yield Question(
        at, "Is it known how many people review, and how long a review takes?", choices=choices, in_the_file=forms
    )
    if not isinstance(known.draft.get(at), dict):
        return
    if known.draft.get((*at, "reviewers")):
        hint = "If that varies, give the fewest. You can write the rota in the bundle's `shifts` afterwards."
        yield Question((*at, "reviewers"), "How many people are reviewing at any time, day or night?", hint)
    if known.draft.get((*at, "handling_time")):
        yield Question((*at, "handling_time"), "How much work is one review, on average?", "Such as 6 min.")
    yield Question((*at, "measured_on"), "Where do those figures come from?")
    hint = "All of them, not only those that are passed on."
    yield Question(("queue", "load", "requests_per_hour"), "How many requests does the system get in an hour?", hint)


def _log(known: Known) -> Entries:
    yield Question(("queue", "timezone"), "In which time zone are the log's times?", "Such as Europe/Berlin or UTC.")
    yield Question(("queue", "log", "as_of"), "When was the log exported?", "Such as 2026-11-30 09:30.")
    for role, name in known.log.log_columns.items():
        place = ("queue", "log", "columns", role)
        if name:
            yield Filled(place, name)
            continue
        choices = [Choice(column, column) for column in known.log.header]
        hint = "Give its name."
        if role == "id":
            choices.insert(0, Choice("None: each row is an escalation, though a ticket may have several", "none"))
            hint = "A ticket is on several rows: export one row for each; or write none, if each row is an escalation."
        yield Question(place, f"Which of the log's columns {_LOG_ROLES.get(role, f'is `{role}`')}?", hint, choices)


def other_todos(known: Known) -> Entries:
    """Those that a person wrote."""
    for place in known.draft.todos():
        yield Question(place, f"What is `{dotted(place)}`?")


PARTS = {
    "The release": [release],
    "The test": [dataset],
    "Costs and limits": [costs, limits],
    "What it passes on": [queue],
    "The rest": [other_todos],
}
