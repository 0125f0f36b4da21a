"""Works out the measures that say how far a numeric prediction is from its label."""

from dataclasses import replace

from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.counting.readers.numbers import plain_number
from releaserecord.counting.rows.load.instructions import Instructions

COMPARED_ROLES = ("label", "prediction")

_LABEL, _PREDICTION = "r_label_number", "r_prediction_number"
# A float holds 15 digits. What a subtraction leaves beyond them would put 1.1 less 1 over a limit of 0.1.
_PLACES = f"14 - floor(log10(greatest(abs({_LABEL}), abs({_PREDICTION}), 1e-280)))::INTEGER"
_DISTANCE = f"round(abs({_PREDICTION} - {_LABEL}), greatest({_PLACES}, 0))"
_SHARE = f"CASE WHEN {_LABEL} != 0 THEN round({_DISTANCE} / abs({_LABEL}), 14) WHEN {_PREDICTION} = 0 THEN 0 END"
_LARGEST = 1e308
"""An error that overflows is given this size, so that it is outside every range and not a missing value."""


def with_errors(engine: Engine, loaded: Loaded, instructions: Instructions) -> Loaded:
    """The same rows, with a column for each measure that has `of`. Messages take it for the prediction's column."""
    if not instructions.errors or not all(f"r_{role}" in loaded.found for role in COMPARED_ROLES):
        return loaded
    columns, found = [], dict(loaded.found)
    for name, measure in instructions.errors.items():
        alias, error = instructions.measure_aliases[name], _SHARE if measure.is_share else _DISTANCE
        is_known = f"isfinite({_LABEL}) AND isfinite({_PREDICTION})"
        if measure.is_share:
            is_known += f" AND ({_LABEL} != 0 OR {_PREDICTION} = 0)"
        columns += [f"'' AS {alias}", f"CASE WHEN {is_known} THEN least({error}, {_LARGEST}) END AS {alias}_number"]
        found[alias] = found["r_prediction"]
    rows = _with_listed_numbers_as_words(engine, loaded.view, instructions)
    return replace(loaded, found=found, view=engine.table(f"SELECT *, {', '.join(columns)} FROM {rows}"))


def _with_listed_numbers_as_words(engine: Engine, rows: str, instructions: Instructions) -> str:
    """A number such as -999 is a gap where `rows.values` lists it as one."""
    values = instructions.rows.values
    gaps = {"r_label": values.unlabelled, "r_prediction": values.escalated + values.errored}
    for alias, words in gaps.items():
        if words:
            listed = engine.constants({"word": "VARCHAR"}, ([word] for word in words))
            numbers = f"(SELECT {plain_number('word')} AS gap, min(word) AS word FROM {listed} GROUP BY 1)"
            rows = f"""(SELECT * EXCLUDE (gap, word)
                REPLACE (coalesce(word, {alias}) AS {alias},
                    CASE WHEN word IS NULL THEN {alias}_number END AS {alias}_number)
                FROM {rows} LEFT JOIN {numbers} ON gap = {alias}_number AND isfinite(gap))"""
    return rows
