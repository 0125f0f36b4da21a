"""Finds the shared requests to which a baseline's file gives another label than the release's."""

from typing import NamedTuple

from releaserecord.counting.rows.baseline.moves import identified
from releaserecord.counting.rows.baseline.rows import SideBySide
from releaserecord.counting.rows.interpret.keys import among
from releaserecord.counting.rows.interpret.matching import same_text
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.load.lists import RELEVANT_CELL, relevant_grades


class _Labels(NamedTuple):
    """SQL for one sort of label."""

    cell: str
    is_given: str
    differ: str
    """True where `old_label` and `new_label`, which are two cells of unlike text, differ in meaning."""


def relabelled(sides: SideBySide) -> str | None:
    """A relation with each one's `row` in the baseline's file, `r_id`, `old_label` and `new_label`.

    None if there can be none. A label that only one file gives differs from nothing.
    """
    now, before = sides.now, sides.before
    if sides.joined is None or before.joined_file_of("label") or before.joined_file_of("relevant"):
        return None
    if now.terms.classes:
        return _with_other_classes(sides)
    labels = _labels_of(now, before)
    if labels is None:
        return None
    old, new = (
        f"""(SELECT row, r_id, identity, {labels.cell} AS label FROM {identified(one)}
            WHERE {one.eligible} AND {labels.is_given})"""
        for one in (before, now)
    )
    unlike = now.engine.table(
        f"""SELECT old.row, old.r_id, old.label AS old_label, new.label AS new_label
        FROM {old} AS old JOIN {new} AS new USING (identity) WHERE old.label != new.label"""
    )
    return now.engine.table(f"FROM {unlike} WHERE {labels.differ}")


def _labels_of(now: Requests, before: Requests) -> _Labels | None:
    """None where no label decides a result."""
    if now.terms.has_lists:
        differ = f"{relevant_grades('old_label')} != {relevant_grades('new_label')}"
        return _Labels(RELEVANT_CELL, "relevant_items IS NOT NULL", differ)
    if not (now.has("label") and before.has("label")):
        return None
    if now.instructions.errors:
        # One file may have been saved in single precision.
        differ = "coalesce(try_cast(old_label AS FLOAT) != try_cast(new_label AS FLOAT), true)"
        return _Labels("r_label_number", "isfinite(r_label_number)", differ)
    if now.compares_free_text or before.compares_free_text:
        same = same_text(now.engine, now.instructions.rows.match, "old_label", "new_label")
        return _Labels("r_label", f"NOT {among(now, 'r_label', now.vocabulary.no_label)}", f"NOT {same}")
    return None


def _with_other_classes(sides: SideBySide) -> str | None:
    """The outcomes that are already paired show whether there are any."""
    now, before = sides.now, sides.before
    differing = []
    for old, new in now.engine.all(f"SELECT DISTINCT old_outcome_index, new_outcome_index FROM {sides.joined}"):
        both = before.outcomes[old], now.outcomes[new]
        if all(one.scope == "eligible" and one.label is not None for one in both) and both[0].label != both[1].label:
            differing.append((old, new))
    if not differing:
        return None
    pairs = now.engine.constants({"old_index": "INTEGER", "new_index": "INTEGER"}, differing)
    return now.engine.table(
        f"""SELECT old.row, old.r_id, old.r_label AS old_label, new.r_label AS new_label
        FROM {identified(before)} AS old JOIN {identified(now)} AS new USING (identity)
        JOIN {pairs} ON old.outcome_index = old_index AND new.outcome_index = new_index"""
    )
