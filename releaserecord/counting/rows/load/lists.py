"""Reads each query's two lists, and works out the facts that its metrics are made from. It is all SQL.

A list is JSON, or is spelled as Python or NumPy prints it, which is what pandas writes in a cell.
"""

import math
from dataclasses import replace
from enum import StrEnum

from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.numbers import sql_literal
from releaserecord.record.kinds.ranking import QUERY_METRICS

LIST_ROLES = ("retrieved", "relevant")
RELEVANT_CELL = "relevant_cell"
"""The SQL name of a query's `relevant`, as it was written."""
_FACTS = ("relevant_hits", "first_place", "relevant_items", "gain", "best_gain")
_LARGEST_GRADE = 1e9


class Fault(StrEnum):
    """Why a cell cannot be counted."""

    NO_LIST = "no list"
    REPEAT = "repeat"
    BAD_GRADE = "bad grade"


def _several(item: str, between: str) -> str:
    return rf"\s*(?:(?:{item})(?:{between}(?:{item}))*\s*)?"


_COMMA = r"\s*,\s*"
_NUMBER = r"-?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?"
_JSON_ID = rf'"(?:[^"\\]|\\.)+"|{_NUMBER}'
_JSON_LIST = rf"\s*\[{_several(_JSON_ID, _COMMA)}\]\s*"

_QUOTED = r"""'(?:[^'\\]|\\[\\'"])+'|"(?:[^"\\]|\\[\\'"])+\""""
_NUMPY_TYPE = r"np\.\w+\("
_PRINTED_ID = rf"{_QUOTED}|{_NUMBER}|{_NUMPY_TYPE}(?:{_QUOTED}|{_NUMBER})\)"
_PRINTED_IDS = _several(_PRINTED_ID, rf"(?:{_COMMA}|\s+)")
_PRINTED_LIST = rf"\s*(?:\[{_PRINTED_IDS}\]|\({_PRINTED_IDS},?\))\s*"
_PRINTED_SET = rf"\s*(?:\{{{_PRINTED_IDS}\}}|set\(\))\s*"
_PRINTED_PAIRS = _several(rf"(?:{_PRINTED_ID})\s*:\s*(?:{_PRINTED_ID}|None)", _COMMA)
_PRINTED_MAPPING = rf"\s*\{{{_PRINTED_PAIRS}\}}\s*"
_PRINTED_ITEM = rf"(?:{_NUMPY_TYPE})?({_QUOTED}|{_NUMBER}|None)"


_MACROS = rf"""
    CREATE MACRO IF NOT EXISTS unquoted_item(x) AS CASE
        WHEN x = 'None' THEN NULL
        WHEN x[1] NOT IN ('''', '"') THEN rtrim(x, '.')
        WHEN contains(x, '\') THEN regexp_replace(x[2:-2], '\\(.)', '\1', 'g')
        ELSE x[2:-2] END;
    CREATE MACRO IF NOT EXISTS printed_items(x) AS
        list_transform(regexp_extract_all(x, {sql_literal(_PRINTED_ITEM)}, 1), lambda item: unquoted_item(item));
    CREATE MACRO IF NOT EXISTS listed_ids(x) AS CASE
        WHEN regexp_full_match(x, {sql_literal(_JSON_LIST)}) AND json_valid(x) THEN json_extract_string(x, '$[*]')
        WHEN regexp_full_match(x, {sql_literal(_PRINTED_LIST)}) THEN printed_items(x) END;
    CREATE MACRO IF NOT EXISTS graded_ids(x) AS CASE
        WHEN NOT regexp_matches(x, '^\s*(?:\{{|set)') THEN {{ids: listed_ids(x), grades: NULL::VARCHAR[]}}
        WHEN json_valid(x) THEN {{ids: json_keys(x), grades: json_extract_string(x, '$.*')}}
        WHEN regexp_full_match(x, {sql_literal(_PRINTED_SET)}) THEN {{ids: printed_items(x), grades: NULL}}
        WHEN regexp_full_match(x, {sql_literal(_PRINTED_MAPPING)})
            THEN {{ids: printed_items(x)[1:-1:2], grades: printed_items(x)[2:-1:2]}} END;
    CREATE MACRO IF NOT EXISTS tidy_ids(ids) AS list_transform(ids, lambda id: nullif(tidy(id), ''));
"""


def with_query_facts(engine: Engine, loaded: Loaded, k: int) -> Loaded:
    """The same rows, with a column for each of `_FACTS`, the number of `hits`, and each list's `<role>_fault`.

    What an empty or a faulty cell would give is NULL. A list's own cell now holds only what is at fault in it.
    Of the lists, only `RELEVANT_CELL` and the `first_hit` are kept.
    """
    engine.connection.execute(_MACROS)
    discounts = [1 / math.log2(place + 1) for place in range(1, k + 1)]
    read = f"""SELECT * EXCLUDE (judged), tidy_ids(listed_ids(r_retrieved)) AS ranked, tidy_ids(judged.ids) AS ids,
            judged.grades AS words, list_transform(words, lambda word: try_cast(word AS DOUBLE)) AS grades
        FROM (SELECT *, graded_ids(r_relevant) AS judged FROM {loaded.view})"""
    checked = f"""SELECT *, {_RETRIEVED_FAULT} AS retrieved_fault, {_RELEVANT_FAULT} AS relevant_fault,
            list_transform(ranked[:{k}], lambda id: {_gain("list_position(ids, id)")}) AS gains,
            CASE WHEN grades IS NULL THEN list_transform(list_distinct(ids), lambda id: 1.0::DOUBLE)
                ELSE list_reverse_sort(list_filter(grades, lambda grade: grade > 0)) END AS best_gains
        FROM ({read})"""
    facts = f"""SELECT * EXCLUDE (ranked, ids, words, grades, gains, best_gains)
            REPLACE ({_RETRIEVED_AT_FAULT} AS r_retrieved, {_RELEVANT_AT_FAULT} AS r_relevant),
            r_relevant AS {RELEVANT_CELL}, ranked[1] AS first_hit,
            CASE WHEN retrieved_fault IS NULL THEN len(ranked) END AS hits,
            CASE WHEN relevant_fault IS NULL THEN nullif(len(best_gains), 0) END AS relevant_items,
            len(list_filter(gains, lambda gain: gain > 0)) AS relevant_hits,
            list_position(list_transform(gains, lambda gain: gain > 0), true) AS first_place,
            {_discounted("gains")} AS gain, {_discounted(f"best_gains[:{k}]")} AS best_gain
        FROM ({checked})"""
    return replace(loaded, view=engine.table(facts, discounts))


def value_of_query(metric: str, k: int | None) -> str:
    """SQL for a row's value, which is NULL if it has no relevant item or no list of hits that can be read."""
    formula = QUERY_METRICS[metric].formula.format(k=k, **{fact: fact for fact in _FACTS})
    return f"(CASE WHEN hits IS NOT NULL AND relevant_items IS NOT NULL THEN ({formula})::DOUBLE END)"


def relevant_grades(cell: str) -> str:
    """SQL for the relevant ids in a cell that can be read, each with its `id` and `grade`, once and in order."""
    grade = "CASE WHEN judged.grades IS NULL THEN 1 ELSE try_cast(judged.grades[place] AS DOUBLE) END"
    graded = f"list_transform(tidy_ids(judged.ids), lambda id, place: {{id: id, grade: {grade}}})"
    relevant = f"list_sort(list_distinct(list_filter({graded}, lambda item: item.grade > 0)))"
    return f"list_transform([graded_ids({cell})], lambda judged: {relevant})[1]"


def _gain(position: str) -> str:
    """SQL for the gain of the id at a position among the judged. One that is not there, or has no grade, gains 0."""
    return f"CASE WHEN grades IS NULL THEN ({position} IS NOT NULL)::DOUBLE ELSE greatest(grades[{position}], 0) END"


def _discounted(gains: str) -> str:
    return f"coalesce(list_sum(list_transform({gains}, lambda gain, place: gain * ($1::DOUBLE[])[place])), 0)"


def _has_no_list(cell: str, ids: str) -> str:
    return f"CASE WHEN {ids} IS NULL THEN tidy({cell}) != '' ELSE list_count({ids}) < len({ids}) END"


def _first_repeat(ids: str) -> str:
    return f"list_filter({ids}, lambda id, place: list_position({ids}, id) < place)[1]"


_BAD_GRADES = f"""list_filter(words, lambda word, place:
    word IS NOT NULL AND NOT coalesce(abs(grades[place]) <= {_LARGEST_GRADE}, false))"""
_RETRIEVED_FAULT = f"""CASE
    WHEN {_has_no_list("r_retrieved", "ranked")} THEN '{Fault.NO_LIST}'
    WHEN list_unique(ranked) < len(ranked) THEN '{Fault.REPEAT}' END"""
_RELEVANT_FAULT = f"""CASE
    WHEN {_has_no_list("r_relevant", "ids")} THEN '{Fault.NO_LIST}'
    WHEN grades IS NULL THEN NULL
    WHEN list_unique(ids) < len(ids) THEN '{Fault.REPEAT}'
    WHEN len({_BAD_GRADES}) > 0 THEN '{Fault.BAD_GRADE}' END"""
_RETRIEVED_AT_FAULT = f"""CASE retrieved_fault
    WHEN '{Fault.NO_LIST}' THEN r_retrieved WHEN '{Fault.REPEAT}' THEN {_first_repeat("ranked")} ELSE '' END"""
_RELEVANT_AT_FAULT = f"""CASE relevant_fault
    WHEN '{Fault.NO_LIST}' THEN r_relevant WHEN '{Fault.REPEAT}' THEN {_first_repeat("ids")}
    WHEN '{Fault.BAD_GRADE}' THEN {_BAD_GRADES}[1] ELSE '' END"""
