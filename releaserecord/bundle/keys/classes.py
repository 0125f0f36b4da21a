"""The short ways to write a classifier's keys: `classes` as a mapping, `positive_class: none` and `class: each`.

Each is spelt out before an evaluation is read, so that no rule and no record needs to know of them.
"""

from contextlib import suppress
from typing import Annotated, Any

from pydantic import BeforeValidator

from releaserecord.bundle.parsing import scalars
from releaserecord.bundle.parsing.scalars import Name
from releaserecord.problems import quoted
from releaserecord.record.counted.terms import EACH_CLASS, NO_CLASS
from releaserecord.text import fold


def _names_by_word(mapping: dict[str, object]) -> dict[str, str]:
    names: dict[str, str] = {}
    first_spelling: dict[str, str] = {}
    for word, name in mapping.items():
        if not fold(word):
            raise scalars.invalid("has an empty word", "an empty cell is a gap; give the class a word in the file")
        if not isinstance(name, str) or name.strip() in ("", "TODO", "TBD"):
            raise scalars.invalid(f"gives {quoted([word])} no name", "write each as `the file's word: its name`")
        names[word] = name.strip()
        first = first_spelling.setdefault(fold(word), word)
        if names[first] != names[word]:
            message = f"gives {quoted([first, word])} two names, but they are one word; letter case does not count"
            raise scalars.invalid(message, code="conflicting-keys")
    return names


def _names(value: object) -> object:
    if isinstance(value, dict):
        return list(dict.fromkeys(_names_by_word(value).values()))
    return scalars.listed(value)


Classes = Annotated[list[Name], BeforeValidator(_names, json_schema_input_type=list[Name] | dict[str, Name] | Name)]


def spelt_out(evaluation: dict[str, Any]) -> dict[str, Any]:
    """A copy of an evaluation's keys. What cannot be read is left as it is, for its own key to report."""
    keys, classes = dict(evaluation), evaluation.get("classes")
    names = classes if isinstance(classes, list) else []
    if isinstance(classes, dict):
        with suppress(ValueError):
            keys["class_words"] = _names_by_word(classes)
            names = list(dict.fromkeys(keys["class_words"].values()))
    positive = keys.get("positive_class")
    # Where a class is called `none`, the word could mean either, and a rule for new releases asks which.
    if positive == [] or (_is(positive, NO_CLASS) and not any(_is(name, NO_CLASS) for name in names)):
        del keys["positive_class"]
        keys["no_positive_class"] = "true"
    if names and isinstance(keys.get("gates"), list):
        keys["gates"] = [_for_each(gate, names) for gate in keys["gates"]]
    return keys


def _is(value: object, word: str) -> bool:
    return isinstance(value, str) and fold(value) == word


def _for_each(gate: object, names: list[object]) -> object:
    """A class that is called `each` is written `[each]`."""
    if isinstance(gate, dict) and _is(gate.get("class"), EACH_CLASS):
        return gate | {"class": names}
    return gate


def as_written(keys: dict[str, Any]) -> dict[str, Any]:
    """Undoes `spelt_out` for the keys that a standard fixes."""
    written = dict(keys)
    if words := written.pop("class_words", None):
        written["classes"] = words
    if written.pop("no_positive_class", None):
        written["positive_class"] = NO_CLASS
    return written
