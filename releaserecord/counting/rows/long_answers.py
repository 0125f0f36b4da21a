"""Puts short stand-ins in the place of long free text.

SQL compares thousands of rows at once, and copies them at each step. Long answers are compared here, a row at a time,
and their stand-ins match each other just as they did: exactly, only loosely, or not at all.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import Loaded
from releaserecord.text import fold

_LONGEST = 2_000
_EXCERPT = 40
_FINAL_STOP = ("。", ".")
_THOUSANDS = re.compile(r"[1-9](?<![0-9.,].)[0-9]{0,2}(?:[,.' ][0-9]{3}){1,4}\b", re.ASCII)


def with_short_answers(engine: Engine, loaded: Loaded) -> Loaded:
    """The same rows, with stand-ins for long labels and predictions. A label that is a list stays as it is."""
    if "r_prediction" not in loaded.found:
        return loaded
    label = "r_label" if "r_label" in loaded.found else "''"
    is_long = f"greatest(strlen({label}), strlen(r_prediction)) > {_LONGEST} AND NOT regexp_matches({label}, '^ *\\[')"
    stand_ins = list(_stand_ins(engine, f"SELECT row, {label}, r_prediction FROM {loaded.view} WHERE {is_long}"))
    if not stand_ins:
        return loaded
    short = engine.constants({"row": "BIGINT", "r_label": "VARCHAR", "r_prediction": "VARCHAR"}, stand_ins)
    texts = ", ".join(alias for alias in ("r_label", "r_prediction") if alias in loaded.found)
    shortened = f"(SELECT * EXCLUDE ({texts}) FROM {loaded.view}) JOIN (SELECT row, {texts} FROM {short}) USING (row)"
    table = engine.table(f"FROM {loaded.view} WHERE NOT ({is_long}) UNION ALL BY NAME FROM {shortened}")
    return replace(loaded, view=table)


def _stand_ins(engine: Engine, select: str) -> Iterator[list[object]]:
    result = engine.connection.execute(select)
    while found := result.fetchone():
        row, label, prediction = found
        yield [row, *_short_pair(_spaced(label), _spaced(prediction))]


def _short_pair(label: str, prediction: str) -> list[str]:
    short_label = _short(label)
    if label == prediction:
        return [short_label, short_label]
    if max(len(label), len(prediction)) > _LONGEST and _without_marks(label) == _without_marks(prediction):
        return [f"{short_label} (long)", f"{short_label} (long)."]
    return [short_label, _short(prediction)]


def _spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _short(text: str) -> str:
    if len(text) <= _LONGEST:
        return text
    return f"{text[:_EXCERPT]}... {hashlib.sha256(text.encode()).hexdigest()}"


def _without_marks(text: str) -> str:
    """What `match: loose` compares: no letter case, final stop or marks for thousands."""
    folded = fold(text)
    if folded.endswith(_FINAL_STOP) and not folded.endswith(".."):
        folded = folded[:-1]
    return _THOUSANDS.sub(lambda number: re.sub("[^0-9]", "", number[0]), folded)
