"""Rules on `rows.values` and `classes`, which say what a file's words mean. Neither may make bad results better."""

import re
from collections.abc import Iterator

from releaserecord.counting.rows.interpret.everyday import FAILED, usual_meaning
from releaserecord.counting.rows.interpret.requests import Requests
from releaserecord.counting.rows.interpret.words import NO_ANSWER, PASS_AND_FAIL, is_larger_number
from releaserecord.counting.rows.rules.columns import decides_result
from releaserecord.problems import Problem, quoted
from releaserecord.text import fold_value

_MAY_MEAN = {
    "wrong": ("wrong",),
    "incorrect": ("wrong",),
    "errored": ("errored", "wrong"),
    "escalated": ("escalated", "errored", "wrong"),
    "unlabelled": ("unlabelled", "wrong"),
}
"""Words that say what they mean, and the meanings that are no better. An escalation hides an error from the risk, and
an unlabelled answer raises the coverage, so neither is worse than the other."""
_PAIRS = {"0": "1", "false": "true", "no": "yes"}
"""The half that usually means wrong → the other half."""


def no_word_is_made_better(requests: Requests) -> Iterator[Problem]:
    """With `wrong` listed under `right`, or under `escalated`, no system is ever wrong."""
    for word, meaning in requests.vocabulary.listed.items():
        says = usual_meaning(word) or word
        if says not in _MAY_MEAN or meaning in _MAY_MEAN[says]:
            continue
        fix = "remove it from that list; if the file is mistaken, correct it"
        if usual_meaning(word):
            fix = f"list it under `values.{says}`; if it means something else, use another word in the file"
        if meaning == "errored" and re.fullmatch(FAILED, word):
            if _has_another_way_to_be_wrong(requests):
                continue
            fix = "list it under `values.wrong`; if it means a crash, list there the word for a wrong answer"
        message = f"`values.{meaning}` lists {quoted([word])}, which would count it as better than it says"
        yield decides_result(requests, message, fix)


def something_still_means_wrong(requests: Requests) -> Iterator[Problem]:
    """A pair may be swapped, as for a column named `toxic`. Moving only its wrong half leaves no way to be wrong."""
    listed = requests.vocabulary.listed
    means_wrong = {word for word, meaning in listed.items() if meaning == "wrong"}
    for half, other_half in _pairs(requests).items():
        if listed.get(half, "wrong") == "wrong" or other_half in means_wrong:
            continue
        held = _outcome_words(requests)
        if half in held and not held & (means_wrong - _MAY_MEAN.keys()):
            message = f"`values.{listed[half]}` lists {quoted([half])}, and `values.wrong` names no word of the file"
            fix = f"list the word that means wrong under `values.wrong`; to swap the pair, that is `{other_half}`"
            yield decides_result(requests, message, fix)


def pass_and_fail_are_plain(requests: Requests) -> Iterator[Problem]:
    """Beside `right`, a `pass` may be an abstention. Beside `wrong`, a `failed` may be a crash."""
    vocabulary = requests.vocabulary
    if requests.kind.is_graded:
        return  # there they are never read unlisted
    for role in filter(requests.has, ("outcome", "review") if vocabulary.classes else ("outcome", "review", "audit")):
        held = _words_of(requests, role)
        for word in sorted(held & PASS_AND_FAIL.keys() - vocabulary.listed.keys()):
            meaning = PASS_AND_FAIL[word]
            others = sorted(one for one in held - PASS_AND_FAIL.keys() if vocabulary.outcomes.get(one) == meaning)
            if others:
                column = f"the {role} column `{requests.loaded.column(f'r_{role}')}`"
                message = f"{column} holds `{word}` beside {quoted(others)}, so it may not mean {meaning}"
                fix = f"list it under `rows.values`, as in `{{{meaning}: [{word}]}}`"
                yield Problem("unknown-word", message, fix=fix, file=str(requests.loaded.path))


def no_class_is_a_gap(requests: Requests) -> Iterator[Problem]:
    """Every mistake that involves the class would leave the risk."""
    vocabulary = requests.vocabulary
    for word, meaning in vocabulary.listed.items():
        if word in vocabulary.classes and meaning in ("unlabelled", *NO_ANSWER):
            message = f"`values.{meaning}` lists {quoted([word])}, which is one of `classes`"
            fix = "remove it from one of the two; a class that people then handle belongs in `sent_to_people`"
            yield decides_result(requests, message, fix)


def no_classes_are_merged(requests: Requests) -> Iterator[Problem]:
    """A system may spell a class in two ways. If the labels tell two words apart, so must the test."""
    if not requests.terms.class_words:
        return
    classes = requests.vocabulary.classes
    for role in filter(requests.has, ("label", "audit")):
        first_word: dict[str, str] = {}
        for word in sorted(_words_of(requests, role) & classes.keys()):
            first = first_word.setdefault(classes[word], word)
            if fold_value(first) != fold_value(word):
                message = (
                    f"the {role} column `{requests.loaded.column(f'r_{role}')}` holds both `{first}` and `{word}`, "
                    f"and `classes` makes both `{classes[word]}`, which would hide every mistake between them"
                )
                fix = "give each its own name; if they are two spellings of one class, write one of them in the labels"
                yield decides_result(requests, message, fix)
                return


def every_rating_is_listed(requests: Requests) -> Iterator[Problem]:
    """1 and 0 mean right and wrong only where there is no larger number. Among ratings, 1 may be the worst."""
    listed = requests.vocabulary.listed
    larger = {word for word in listed if is_larger_number(word)}
    if not larger:
        return  # a larger number that is not listed is refused as an unknown word
    is_a_scale = any(listed[word] in ("right", "wrong") for word in larger)
    for role in filter(requests.has, ("outcome", "review", "audit")):
        held = _words_in(requests, f"r_{role}")
        unlisted = sorted(held & {"0", "1"} - listed.keys())
        if unlisted and (held & larger or (is_a_scale and role == "outcome")):
            column = requests.loaded.column(f"r_{role}")
            message = (
                f"the {role} column `{column}` holds {quoted(unlisted)}, which may be a rating as larger numbers are"
            )
            fix = "with ratings, list every value under `rows.values`, as in `{right: [4, 5], wrong: [1, 2, 3]}`"
            yield Problem("unknown-word", message, fix=fix, file=str(requests.loaded.path))
    for name, check in requests.checks.items():
        held = set() if check.check.needs_number else _words_in(requests, check.alias)
        if held & larger and held & {"0", "1"}:
            message = f"the check `{name}` would read 1 and 0 as yes and no, in a column that has larger numbers"
            fix = "give the check its pass mark, as `at_least` or `at_most`"
            yield Problem("unknown-word", message, fix=fix, file=str(requests.loaded.path))


def _words_in(requests: Requests, alias: str) -> set[str]:
    """The folded words of a column, in the rows that `where` keeps."""
    cells = f"SELECT DISTINCT {alias} AS cell FROM {requests.kept_rows} WHERE n > 0"
    return {word for (word,) in requests.engine.all(f"SELECT fold(cell) FROM ({cells})")}


def _has_another_way_to_be_wrong(requests: Requests) -> bool:
    """Whether the bundle or the file has a word for wrong, or else answers are compared with their labels."""
    vocabulary = requests.vocabulary
    if "wrong" in vocabulary.listed.values() or vocabulary.classes or not requests.has("outcome"):
        return True
    return any(outcome.right is False and outcome.scope == "eligible" for outcome in requests.outcomes)


def _pairs(requests: Requests) -> dict[str, str]:
    """A format's own pair is its first word for wrong and its first for right. Others, such as a partial, are free."""
    first = {meaning: word for word, meaning in reversed(list(requests.loaded.reader.outcome_words.items()))}
    if "wrong" in first and "right" in first:
        return _PAIRS | {first["wrong"]: first["right"]}
    return _PAIRS


def _outcome_words(requests: Requests) -> set[str]:
    """The folded words of the outcome and review columns, in the rows that `where` keeps."""
    return {word for role in filter(requests.has, ("outcome", "review")) for word in _words_of(requests, role)}


def _words_of(requests: Requests, role: str) -> set[str]:
    """The same for one role, from the sums, so that the rows are not read again."""
    sql = f"SELECT DISTINCT fold(key_{role}) FROM {requests.sums} WHERE kept AND n > 0"
    return {word for (word,) in requests.engine.all(sql)}
