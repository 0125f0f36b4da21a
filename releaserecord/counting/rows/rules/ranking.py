"""Rules on a query's lists, or on the rows of its hits."""

from collections.abc import Iterator
from dataclasses import replace

from releaserecord.counting.rows.count.ranking import HAS_RANK, hits_of, is_hit
from releaserecord.counting.rows.interpret.keys import among
from releaserecord.counting.rows.interpret.matching import TOO_MANY_TO_ALL_BE_WRONG
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.slicing import Sliced
from releaserecord.counting.rows.load.lists import RELEVANT_CELL, Fault, relevant_grades
from releaserecord.counting.rows.load.repeats import repeated
from releaserecord.problems import Problem, quoted
from releaserecord.record.counted.outcome import is_eligible_answer

_AS_JSON = 'as JSON, such as `["a", "b"]`, with no item that is empty, null, nested or cut short'
_FAULTS = {
    ("retrieved", Fault.NO_LIST): (
        "bad-table",
        "holds {}, which is no list of ids",
        f"write the hits' ids, best first, {_AS_JSON}; for no hits, write `[]`",
    ),
    ("retrieved", Fault.REPEAT): (
        "repeated-id",
        "has the hit {} twice in one list",
        "give each hit an id of its own; if several passages stand for one document, keep only its first",
    ),
    ("relevant", Fault.NO_LIST): (
        "bad-table",
        "holds {}, which is no list of ids",
        f"write even one id in a list, {_AS_JSON}, or map each id to its grade; "
        "list a word for a gap under `rows.values.unlabelled`",
    ),
    ("relevant", Fault.REPEAT): ("repeated-id", "grades {} twice for one query", "keep the grade that holds"),
    ("relevant", Fault.BAD_GRADE): (
        "bad-number",
        "has the grade {}, where it needs a number",
        "give a relevant id a grade above 0, and any other 0",
    ),
}
"""The code, the message and the fix for each."""


def lists_can_be_read(requests: Requests) -> Iterator[Problem]:
    """A repeated hit would be counted twice, and a cell that is no list as a missing label."""
    if not requests.terms.has_lists:
        return
    engine, loaded = requests.engine, requests.loaded
    if not engine.all(f"FROM {loaded.view} WHERE coalesce(retrieved_fault, relevant_fault) IS NOT NULL LIMIT 1"):
        return
    is_a_gap = f"(relevant_fault = '{Fault.NO_LIST}' AND {among(requests, 'r_relevant', requests.vocabulary.no_label)})"
    is_read = {
        "retrieved": requests.having(is_eligible_answer),
        "relevant": f"{requests.eligible} AND NOT ({is_a_gap})",
    }
    for (role, fault), (code, message, fix) in _FAULTS.items():
        joined = requests.joined_file_of(role)  # a cell is shown in the file that holds it
        holder, row = (joined.loaded, joined.row_column) if joined else (loaded, "row")
        at_fault = (
            f"(SELECT {row} AS row, r_{role} FROM {requests.rows} WHERE {is_read[role]} AND {role}_fault = '{fault}')"
        )
        if found := holder.find(engine, at_fault, "true", f"left(r_{role}, 60)"):
            held = f"the column `{loaded.column(f'r_{role}')}` {message.format(found.shown)}"
            yield holder.problem(code, held, found.rows, found.total, fix)


def some_hit_is_relevant(requests: Requests) -> Iterator[Problem]:
    """With `d7` for `7` a system would score 0, and any release would be far better than such a baseline."""
    if not requests.terms.has_lists or requests.instructions.rows.match == "exact":
        return
    engine, loaded = requests.engine, requests.loaded
    judged = f"(FROM {requests.rows} WHERE {requests.eligible} AND hits > 0 AND relevant_items IS NOT NULL)"
    if engine.all(f"SELECT 1 FROM {judged} WHERE relevant_hits > 0 LIMIT 1"):
        return
    found = loaded.find(engine, judged, "true", "left(first_hit, 60)")
    if found is None or found.total < TOO_MANY_TO_ALL_BE_WRONG:
        return
    first = f"(FROM {judged} ORDER BY row LIMIT {len(found.rows)})"
    relevant = engine.all(f"SELECT left({relevant_grades(RELEVANT_CELL)}[1].id, 60) FROM {first} ORDER BY row")
    examples = quoted(dict.fromkeys(one for (one,) in relevant))
    message = (
        f"in {loaded.path.name}, none of {found.total:,} queries has a relevant hit in its top {requests.terms.k}: "
        f"hits are written like {found.shown}, and relevant ids like {examples}"
    )
    fix = "spell each document's id alike in both; if the system really finds nothing, say `match: exact` under `rows`"
    yield loaded.problem("unclear-match", message, found.rows, found.total, fix)


def no_rank_is_shared(sliced: Sliced) -> Iterator[Problem]:
    """With ties, the top k places could hold more than k hits."""
    requests = sliced.requests
    ranked = f"(FROM {hits_of(sliced)} WHERE {HAS_RANK})"
    for tie in repeated(requests.engine, requests.loaded, ranked, "tidy(r_group), rank", "rank", "rank"):
        yield replace(tie, fix="give each hit of a query its own rank, in the order that users see them")


def a_querys_rows_agree(sliced: Sliced) -> Iterator[Problem]:
    """A query is one request. If its rows disagreed it would be counted twice, or with only some of its hits."""
    requests = sliced.requests
    facts = ", ".join([is_hit(requests), *sliced.value_columns])
    yield from _differing(requests, sliced.rows, f"({facts})", "their slice values, or whether it was answered")
    yield from _differing(requests, requests.kept_rows, requests.eligible, "whether it is eligible")


def a_querys_checks_agree(sliced: Sliced) -> Iterator[Problem]:
    """A check is of the query, so its hits may not give it different verdicts."""
    requests = sliced.requests
    hits = f"(FROM {sliced.rows} WHERE {is_hit(requests)})"
    for name, check in requests.checks.items():
        for problem in _differing(requests, hits, check.verdict, f"the check `{name}`"):
            yield replace(problem, fix="a check is of the whole query: give each of its rows the same value")


def _differing(requests: Requests, rows: str, facts: str, what: str) -> Iterator[Problem]:
    mixed = f"SELECT tidy(r_group) FROM {rows} GROUP BY 1 HAVING count(DISTINCT {facts}) > 1"
    found = requests.loaded.find(requests.engine, rows, f"tidy(r_group) IN ({mixed})", "r_group")
    if found:
        message = f"the rows of the query {found.shown} differ in {what}"
        yield requests.loaded.problem("counts-disagree", message, found.rows, found.total)
