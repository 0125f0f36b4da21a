"""The decoder gives what the standard library gives for the whole text, wherever the text is cut into pieces."""

import io
import json
import random
from pathlib import Path

import pytest

from releaserecord.counting.readers.json import values
from releaserecord.problems import Refusal

SCALARS = ["1.10", "-0", "1E+5", "1e-07", "9" * 40, "NaN", "-Infinity", "true", "null", '""', r'"a \" \\ \ud83d\ude00"']


def made_up_object(rng, depth=0):
    members = [f'"key {number}":{space(rng)}{made_up_value(rng, depth)}' for number in range(rng.randrange(4))]
    return "{" + f",{space(rng)}".join(members) + "}"


def made_up_value(rng, depth):
    if depth > 2 or rng.random() < 0.6:
        return rng.choice(SCALARS)
    if rng.random() < 0.5:
        return made_up_object(rng, depth + 1)
    return "[" + ",".join(made_up_value(rng, depth + 1) for _ in range(rng.randrange(3))) + space(rng) + "]"


def space(rng):
    return rng.choice(["", " ", "\n", "\n\n\t"])


def decoded(text):
    return json.loads(text, parse_int=str, parse_float=str, parse_constant=lambda name: None if name == "NaN" else name)


def objects(text):
    return list(values.JsonFile(io.StringIO(text), Path("rows.json")).objects())


@pytest.mark.parametrize("piece", [1, 7, 50, 10_000])
def test_values_and_lines_do_not_depend_on_the_pieces(monkeypatch, piece):
    monkeypatch.setattr(values, "_PIECE_CHARACTERS", piece)
    rng = random.Random(piece)
    text, expected = "[", []
    for number in range(200):
        text += "," * bool(number) + space(rng)
        item = made_up_object(rng)
        expected.append((text.count("\n") + 1, decoded(item)))
        text += item
    assert objects(text + "]\n") == expected


@pytest.mark.parametrize("piece", [1, 10_000])
def test_an_array_that_is_cut_anywhere_is_refused(monkeypatch, piece):
    monkeypatch.setattr(values, "_PIECE_CHARACTERS", piece)
    text = '[{"a": [' + ", ".join(SCALARS) + ']}, {"b": 1}]'
    for end in range(1, len(text)):
        with pytest.raises(Refusal, match="cut short"):
            objects(text[:end])


@pytest.mark.parametrize("piece", [1, 10_000])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"a": 1}\n{"a": \n{"a": 3}\n{"a": 4}\n', "line 2 is not valid"),
        ('{"a": 1}\n\n{"a": "x\n{"a": 3}\n', "line 3 is not valid"),
        ('{"a": 1}\nwarning\n', "line 2 is not valid"),
        ('{"a": 1}\n[{"a": 2}]\n', "line 2 holds no JSON object"),
        ('[\n{"a": 1},\n{\n"a": 2,\n"b": tru\n}]', "line 5 is not valid"),
        ('[\n{"a": 1}\n{"a": 2}]', "line 3 is not valid"),
        ('[{"a": 1},\n]', "line 2 is not valid"),
        ('[\n{"a": 1},\n{"a": {\n"b": 1, "b": 2}}]', "line 3 repeats a key"),
        ('[{"a": 1}, {"a": 2}, {"a": tru}]', "item 3 is not valid"),
        ('[{"a": 1}, {"a": 2, "a": 3}]', "item 2 repeats a key"),
        ('[{"a": 1}, [1, 2, 3]]', "item 2 holds no JSON object"),
        ('[{"a": 1}] oops', "line 1 is not valid"),
    ],
)
def test_a_fault_is_placed_on_its_line(monkeypatch, piece, text, words):
    monkeypatch.setattr(values, "_PIECE_CHARACTERS", piece)
    with pytest.raises(Refusal, match=words):
        objects(text)


def test_a_fault_is_reported_without_reading_on(monkeypatch):
    monkeypatch.setattr(values, "_PIECE_CHARACTERS", 100)
    file = io.StringIO('[{"a": oops}' + ', {"a": 1}' * 1000 + "]")
    with pytest.raises(Refusal, match="item 1 is not valid"):
        list(values.JsonFile(file, Path("rows.json")).objects())
    assert file.tell() == 100
