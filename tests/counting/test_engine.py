"""SQL and Python agree on which words are the same."""

import hashlib
import random
import re

import pytest

from releaserecord.counting.engine import SIMPLE_CHARACTERS, open_engine
from releaserecord.text import fold

EVERY_CHARACTER = "".join(chr(code) for code in range(0x10000) if not 0xD800 <= code <= 0xDFFF)


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


def disagreements(engine, words):
    table = engine.constants({"word": "VARCHAR"}, ([word] for word in words))
    folded = engine.all(f"SELECT word, fold(word) FROM {table}")
    assert [word for word, _ in folded] == words
    return [(word, in_sql) for word, in_sql in folded if in_sql != fold(word)]


def test_fold_agrees_on_every_character_that_sql_folds_itself(engine):
    simple = re.findall(f"[{SIMPLE_CHARACTERS}]", EVERY_CHARACTER)
    assert len(simple) > 30_000
    assert disagreements(engine, [f"{character}{character}." for character in simple]) == []


def test_fold_agrees_on_mixed_text(engine):
    simple = [*"aZ_019.+- \t\r\n", ".0", ".00", "É", "Я", "語", "×", "’"]
    tricky = [*"ßẞİΣςﬁＡ１½\0\x0b\x0c\x1c\x85\xa0\u0301\u200b\u2003\u3000\ufeff😀"]
    draw = random.Random(1)
    words = []
    for alphabet in (simple, simple + tricky):
        words += ["".join(draw.choices(alphabet, k=draw.randint(0, 6))) for _ in range(10_000)]
    assert disagreements(engine, words) == []


def test_fold_keeps_null(engine):
    assert engine.value("SELECT fold(NULL::VARCHAR)") is None


def test_the_stable_hash_is_the_second_half_of_md5(engine):
    words = ["", "é", "質問", "x" * 200, *(f"t{number}" for number in range(500))]
    hashes = engine.value("SELECT [stable_hash(word) FOR word IN ?]", words)
    assert hashes == [int.from_bytes(hashlib.md5(word.encode()).digest()[8:], "little") for word in words]
