"""Words whose meaning is plain. `init` proposes by them, and the rules hold a bundle to them."""

import re

from releaserecord.text import fold

FAILED = r"fail(ed|ure)?"
"""Usually said of a wrong answer, but also of a request that crashed."""

_USUAL_WORDS = {
    "right": r"pass(ed)?|ok|success|relevant",
    "wrong": rf"{FAILED}|irrelevant",
    "escalated": r"abstain(ed)?|escalate|not[ _]attempted",
    "errored": r"error|timeout|timed[ _]out",
}


def usual_meaning(word: str) -> str:
    """Empty for a word that is not a usual one."""
    for meaning, usual in _USUAL_WORDS.items():
        if re.fullmatch(usual, fold(word)):
            return meaning
    return ""
