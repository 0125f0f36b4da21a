"""Counts a ranking: its rows are hits, and its requests are the queries that they belong to."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from releaserecord.evidence.identity import repeated
from releaserecord.evidence.requests import Requests
from releaserecord.evidence.slicing import Sliced, in_order
from releaserecord.problems import Problem, refuse_if_any


def count_ranking(requests: Requests, sliced: Sliced) -> dict[str, Any]:
    engine, outcomes = requests.engine, requests.outcomes
    hit = requests.of_kind([outcome.state == "answered" for outcome in outcomes])
    refuse_if_any(_check(requests, sliced, hit))

    def top(right: bool | None) -> str:
        chosen = requests.of_kind([outcome.state == "answered" and outcome.right is right for outcome in outcomes])
        return f"count(*) FILTER ({chosen} AND r_rank_number <= {requests.evaluation.k})"

    errored = requests.of_kind([outcome.state == "errored" for outcome in outcomes])
    values = "".join(f", v{index}" for index in range(len(requests.columns)))
    queries = engine.table(
        f"SELECT tidy(r_group) AS query{values}, bool_or({hit}) AS answered, bool_or({errored}) AS errored, "
        f"{top(True)} AS relevant, {top(False)} AS irrelevant, {top(None)} AS unjudged FROM {sliced.rows} GROUP BY ALL"
    )

    def blocks(value: str) -> dict[str, dict[str, Any]]:
        sums = "count(*), count_if(answered), count_if(errored), sum(relevant), sum(irrelevant), sum(unjudged)"
        found = {
            name: {
                "coverage": {"eligible": eligible, "answered": answered, "errored": errors},
                "label_completion": {"labelled": relevant + irrelevant, "unlabelled": unjudged},
                "relevant": relevant,
            }
            for name, eligible, answered, errors, relevant, irrelevant, unjudged in engine.all(
                f"SELECT {value}, {sums} FROM {queries} GROUP BY 1"
            )
        }
        return {name: found[name] for name in in_order(list(found))}

    counts = blocks("''")[""]
    outside = requests.of_kind([outcome.scope == "ineligible" for outcome in outcomes])
    sql = f"SELECT count(DISTINCT tidy(r_group)) FROM {requests.rows} WHERE {outside}"
    counts["coverage"]["ineligible"] = engine.all(sql)[0][0]
    return {"counts": counts, "slices": {name: blocks(value) for name, value in sliced.dimensions.items()}}


def _check(requests: Requests, sliced: Sliced, hit: str) -> Iterator[Problem]:
    engine, loaded = requests.engine, requests.loaded
    if requests.has("count") and (found := loaded.find(engine, sliced.rows, "n != 1", "n")):
        fix = "give each hit its own row; if the column means something else, write `columns: {count: none}`"
        yield loaded.problem("bad-number", "a ranking's row cannot stand for many", *found[:2], fix)
    hits = f"(SELECT *, coalesce(r_rank_number::VARCHAR, r_rank) AS place FROM {sliced.rows} WHERE {hit})"
    whole = "isfinite(r_rank_number) AND r_rank_number >= 1 AND r_rank_number = floor(r_rank_number)"
    if found := loaded.find(engine, hits, f"NOT coalesce({whole}, false)", "whole(place)"):
        fix = "ranks are whole numbers from 1; a query with no hits is one row with the outcome `escalated`"
        yield loaded.problem("bad-number", f"the rank is {found[2]}", *found[:2], fix)
    else:
        for tie in repeated(engine, loaded, hits, "tidy(r_group), place", "whole(place)", "rank"):
            yield replace(tie, fix="give each hit of a query its own rank, in the order that users see them")
    values = "".join(f", v{index}" for index in range(len(requests.columns)))
    for rows, facts, what in (
        (sliced.rows, f"({hit}{values})", "their slice values, or whether it was answered"),
        (f"(FROM {requests.rows} WHERE kept)", requests.eligible, "whether it is eligible"),
    ):
        mixed = f"SELECT tidy(r_group) FROM {rows} GROUP BY 1 HAVING count(DISTINCT {facts}) > 1"
        if found := loaded.find(engine, rows, f"tidy(r_group) IN ({mixed})", "r_group"):
            yield loaded.problem("counts-disagree", f"the rows of the query {found[2]} differ in {what}", *found[:2])
