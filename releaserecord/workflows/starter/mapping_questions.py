"""The first half of the list: how the results are to be read. It holds all that counting them needs."""

import re
from collections.abc import Sequence
from pathlib import Path

from releaserecord.bundle.keys.rows import NO_COLUMN
from releaserecord.counting.propose import QUALITY, Proposal
from releaserecord.counting.propose.checks import ProposedMeasure
from releaserecord.counting.propose.names import is_name
from releaserecord.problems import Place
from releaserecord.record.kinds import KINDS
from releaserecord.record.kinds.answers import ANSWERS
from releaserecord.text import fold
from releaserecord.workflows.starter.draft import TODO, as_yaml
from releaserecord.workflows.starter.question import Changes, Choice, Entries, Filled, Known, Note, Question

_KINDS = {
    "answers": "Answers, each of which is right or wrong",
    "classes": "A classifier, which gives each request one of a few labels",
    "scores": "Ratings or numeric predictions, which are graded",
    "ranking": "Search or retrieval, with a list of hits for each query",
}
ROLES = {
    "id": "identifies each request",
    "outcome": "says whether the answer was right",
    "label": "holds the true answer",
    "prediction": "holds the system's answer",
    "positive_score": "holds the score of the class to catch",
    "score": "holds the confidence by which the system decides to answer",
    "abstained": "is true where the system did not answer",
    "error": "says where the system failed",
    "grading_error": "says where the grader failed",
    "eligible": "is false where a request does not count",
    "review": "says how a request that was passed on ended",
    "group": "is shared by the rows of one request, conversation or query",
    "count": "says how many requests a row stands for",
    "sampled": "is true where a request was drawn at random for labelling",
    "audit": "holds people's check of a judge",
    "retrieved": "lists the hits, best first",
    "relevant": "lists the relevant items",
    "rank": "holds each hit's place",
}
_MEANINGS = {
    "right": "The answer was right",
    "wrong": "The answer was wrong",
    "escalated": "The system declined, or passed the request on",
    "errored": "The system failed, or timed out",
    "unlabelled": "Nobody knows whether the answer was right",
}
_TOTALS: dict[Place, str] = {
    ("coverage", "eligible"): "How many requests were in the test?",
    ("coverage", "answered"): "How many of them did the system answer?",
    ("label_completion", "labelled"): "How many of those answers are known to be right or wrong?",
    ("label_completion", "unlabelled"): "And of how many is that not known?",
    ("wrong",): "How many answers were wrong?",
}
_CHOSEN_ON = "On which data set was it chosen?"
_WIDEST_CHOICE = 72
_MOST_NAMED = 40


def results(known: Known) -> Entries:
    """Where they are, and which of the file's runs."""
    proposal = known.proposal
    if known.has("counts"):
        asked = {keys: words for keys, words in _TOTALS.items() if known.has("counts", *keys)}
        yield from (Question(known.place("counts", *keys), words) for keys, words in asked.items())
        return
    hint = "Give a file, a folder or a glob; or `none`, for typed `counts` of right and wrong answers."
    yield Question(known.place("rows", "path"), "Where are the results?", hint, read=lambda text: _found(known, text))
    if proposal.names_format:
        yield Filled(known.place("rows", "format"), proposal.reader.name)
    if len(proposal.records) == 1:
        yield Filled(known.place("rows", "records"), proposal.records[0])
    elif proposal.records:
        yield Question(known.place("rows", "records"), "Which list holds the results?", choices=_each(proposal.records))
    for key, runs in proposal.runs.items():
        yield Question(known.place("rows", key), f"Which {key} is the release to be judged on?", choices=_each(runs))
    if proposal.needs_judgements:
        yield Question(
            known.place("rows", "judgements"), "Where is the qrels file?", "Give it from the bundle's folder."
        )


def _found(known: Known, text: str) -> Changes:
    if fold(text) != "none":
        return known.pointing_at([Path(text).expanduser()])
    totals: dict[Place, object] = {known.place("counts", *keys): TODO for keys in _TOTALS}
    return {known.place("rows"): None, known.place("kind"): ANSWERS.name, **totals}


def kind(known: Known) -> Entries:
    if known.has_file and not known.proposal.kinds:
        yield Filled(known.place("kind"), known.proposal.kind.name)
    else:
        yield which_kind(known)


def which_kind(known: Known, also: Changes | None = None) -> Question:
    names = dict.fromkeys([*known.proposal.kinds, *KINDS])
    choices = [Choice(_KINDS.get(name, name), name, also or {}) for name in names]
    return Question(known.place("kind"), "What was tested?", choices=choices)


def columns(known: Known) -> Entries:
    """The role of each, and the meaning of its words."""
    proposal = known.proposal
    for role, name in proposal.columns.items():
        yield Filled(known.place("rows", "columns", role), name)
    # Checks or a joined file may supply what this file lacks. If they do not, counting says so.
    supplied = proposal.needed if known.has("right_when") or known.has("rows", "join") else []
    for role in [role for role in proposal.questions if role not in supplied]:
        yield which_quality(known) if role == QUALITY else which_column(known, role)
    for meaning, words in proposal.words.by_meaning.items():
        yield Filled(known.place("rows", "values", meaning), words)
    placed = {fold(word) for meaning in _MEANINGS for word in _listed(known, meaning)} | set(map(fold, known.classes))
    if unplaced := [word for word in proposal.words.unplaced if fold(word) not in placed]:
        listing = f"{TODO}: list each of {as_yaml(unplaced)} under its meaning: {', '.join(_MEANINGS)}"
        yield what_it_means(known, unplaced[0], listing)
    if proposal.needs_match:
        choices = [
            Choice("Only if it is the label, as written", "exact"),
            Choice("Whatever its case, final stop, quotes, thousands marks or list order", "loose"),
        ]
        yield Question(known.place("rows", "match"), "When is an answer the same as its label?", choices=choices)
    if proposal.reader.abstains_in_words:
        advice = "If some outputs mean that the system abstained, list them in `rows.values.escalated`."
        yield Note(known.place("rows"), advice)


def which_column(known: Known, role: str, also: Changes | None = None) -> Question:
    proposal = known.proposal
    candidates = proposal.questions.get(role, [])
    choices = _column_choices(proposal, candidates, also)
    hint = f"Perhaps one of {_names(candidates)}." if candidates else f"The file has {_names(proposal.header)}."
    if role in proposal.unusable:
        hint = f"The one called `{role}` is repeated or cannot be read."
    if role == "outcome" and proposal.kind is ANSWERS:
        choices.insert(len(candidates), Choice("None: compare the answer with the true one", NO_COLUMN, also or {}))
        hint += " Or name a `label` and a `prediction` in its place."
    elif role not in proposal.needed:
        choices.insert(len(candidates), Choice("None of them", NO_COLUMN, also or {}))
        hint += f" Or {NO_COLUMN}."
    return Question(known.place("rows", "columns", role), f"Which column {ROLES[role]}?", hint, choices)


def _column_choices(proposal: Proposal, candidates: Sequence[str], also: Changes | None = None) -> list[Choice]:
    """The candidates and then every other column, each with some of its values."""
    choices = []
    for name in dict.fromkeys([*candidates, *proposal.values]):
        values = ", ".join(value or "(empty)" for value in list(proposal.values.get(name, ()))[:4])
        room = max(_WIDEST_CHOICE - len(name), 8)
        shown = values if len(values) <= room else f"{values[:room]}…"
        choices.append(Choice(f"{name}: {shown}", name, also or {}))
    return choices


def what_it_means(known: Known, word: str, listing: str = "") -> Question:
    """Only an outcome's word can say right or wrong. In another column it marks a gap, or is a real answer."""
    holders = [name for name, values in known.proposal.values.items() if word in values]
    outcome = known.answer("rows", "columns", "outcome") or "outcome"
    is_an_outcome = outcome in holders
    meanings = {key: words for key, words in _MEANINGS.items() if is_an_outcome or key not in ("right", "wrong")}
    if not (is_an_outcome or known.kind.has_classes or known.kind.is_graded):
        meanings["right"] = "It is a real answer, and no gap"
    classes = known.classes or known.proposal.words.classes
    as_no_class = {known.place("classes"): [name for name in classes if name != word]} if word in classes else {}
    choices = [Choice(words, _values_with(known, word, meaning), as_no_class) for meaning, words in meanings.items()]
    if known.kind.has_classes and not is_an_outcome:
        as_a_class = {known.place("classes"): list(dict.fromkeys([*classes, word]))}
        choices.append(Choice("It is a class", _values_with(known, word, None) or None, as_a_class))
    where = f" in {_names([outcome] if is_an_outcome else holders)}" if holders else ""
    asked = f"What does `{word}` mean{where}?"
    return Question(known.place("rows", "values"), asked, choices=choices, in_the_file=listing, adds_to_its_key=True)


def _values_with(known: Known, word: str, meaning: str | None) -> dict[str, list[str]]:
    """`rows.values`, with the word under this meaning only. A list that it leaves empty stays, or it would refill."""
    values = {}
    for key in _MEANINGS:
        listed = _listed(known, key)
        if listed or key == meaning:
            others = [one for one in listed if fold(one) != fold(word)]
            values[key] = [*others, word] if key == meaning else others
    return values


def _listed(known: Known, meaning: str) -> list[str]:
    words = known.answer("rows", "values", meaning) or []
    return [str(word) for word in (words if isinstance(words, list) else [words])]


def classes(known: Known) -> Entries:
    if not known.kind.has_classes:
        return
    if known.proposal.words.classes:
        yield Filled(known.place("classes"), known.proposal.words.classes)
    else:
        place = known.place("classes")
        yield Question(place, "What are the classes?", "Such as [spam, ham].", read=lambda text: {place: _split(text)})
    if len(known.classes) > 2:
        yield Filled(known.place("positive_class"), _no_class(known))
    else:
        yield which_class_to_catch(known)
    if known.proposal.needs_cutoff or known.has("cutoff"):
        hint = "If none is chosen yet, `releaserecord threshold` picks one from other rows."
        yield Question(known.place("cutoff", "at_least"), "From which score on does it raise an alarm?", hint)
        yield Question(known.place("cutoff", "chosen_on"), _CHOSEN_ON, "It cannot be this one.")


def _no_class(known: Known) -> object:
    """Beside a class that is called `none`, the word could mean either."""
    return [] if "none" in map(fold, known.classes) else "none"


def which_class_to_catch(known: Known) -> Question:
    choices = _each(known.classes)
    if not known.proposal.needs_cutoff:
        choices.append(Choice("None: they all count alike", _no_class(known)))
    return Question(known.place("positive_class"), "Which class must it catch?", choices=choices)


def hits(known: Known) -> Entries:
    if known.kind.is_ranked:
        yield Question(known.place("k"), "How many of the top hits count?", "Such as 10.")


def quality(known: Known) -> Entries:
    """The measure that grades each answer."""
    measure = known.proposal.quality
    if measure is None:
        return
    yield Filled(known.place("quality"), measure.name)
    name = str(known.answer("quality"))
    at = known.place("measures", name)
    keys = {"column": measure.column, "of": measure.of, "unit": measure.unit, "judge": measure.judge}
    yield from (Filled((*at, key), value) for key, value in keys.items() if value)
    yield _which_range(at, "a prediction's miss" if measure.of else f"`{measure.column}`", measure)
    if not measure.of:
        yield Question(
            (*at, "better"), "Which is better?", choices=[Choice("Higher", "higher"), Choice("Lower", "lower")]
        )


def which_quality(known: Known, also: Changes | None = None) -> Question:
    candidates = known.proposal.questions.get(QUALITY, [])
    choices = _column_choices(known.proposal, candidates, also)
    error = {**(also or {}), known.place("measures", "miss", "of"): "absolute_error"}
    choices.insert(len(candidates), Choice("None: measure how far a prediction is from the true value", "miss", error))
    hint = (
        f"Perhaps one of {_names(candidates or known.proposal.header)}. Give it a `range` and `better` in `measures`."
    )
    return Question(known.place("quality"), "Which column says how good each answer is?", hint, choices)


def _which_range(at: Place, what: str, measure: ProposedMeasure) -> Question:
    hint = "Such as [1, 5]. Give the whole scale, not only what this test has."
    if measure.seen:
        hint = f"{hint[:-1]}, which is {measure.seen[0]:g} to {measure.seen[1]:g}."
    words = f"What are the least and the greatest that {what} could be?"
    return Question((*at, "range"), words, hint, read=lambda text: {(*at, "range"): _two_ends(text)})


def _two_ends(text: str) -> list[str]:
    return re.split(r"\s*(?:,|\bto\b|(?<=\d)[-–]|\s)\s*", text.strip("[] "))


def _split(text: str) -> list[str]:
    return [name.strip() for name in text.strip("[] ").split(",")]


def abstention(known: Known) -> Entries:
    """When the system leaves a request unanswered."""
    yield _when_it_abstains(known)
    if known.has("abstention", "rule"):
        yield Question(known.place("abstention", "rule"), "When does it not answer?", "Say it in a sentence.")
    if not known.has("abstention", "threshold"):
        return
    if known.has_file and _signal(known) is None:
        choices = _column_choices(known.proposal, known.proposal.questions.get("score", []))
        place = known.place("rows", "columns", "score")
        yield Question(place, f"Which column {ROLES['score']}?", "Give its name.", choices, adds_to_its_key=True)
    yield Filled(known.place("abstention", "signal"), _signal(known) or TODO)
    hint = "If none is chosen yet, `releaserecord threshold` picks one from other rows."
    yield Question(known.place("abstention", "threshold"), "What is the threshold?", hint)
    if known.has("abstention", "accept"):
        choices = [Choice("At or above it", "at_least"), Choice("Only above it", "above")]
        choices += [Choice("At or below it", "at_most"), Choice("Only below it", "below")]
        yield Question(known.place("abstention", "accept"), "At which scores does it answer?", choices=choices)
    yield Question(known.place("abstention", "chosen_on"), _CHOSEN_ON, "It cannot be this one.")


def _signal(known: Known) -> str | None:
    """A harness's log has its roles as the names of its columns."""
    column = known.answer("rows", "columns", "score") or ("score" if "score" in known.proposal.values else None)
    return None if column == NO_COLUMN else column


def _when_it_abstains(known: Known) -> Question:
    choices = [Choice("No, it always answers", "never"), Choice("Yes, by a rule that I can describe", {"rule": TODO})]
    forms = "never (it always answers), or {rule: when it does not}"
    if known.kind.takes_threshold and not known.has("counts"):
        threshold = dict.fromkeys(("threshold", "accept", "chosen_on"), TODO)
        choices.append(Choice("Yes, when a score misses a threshold", threshold))
        forms += f", or {{signal: {_signal(known) or '…'}, threshold: …, chosen_on: …}}"
    return Question(
        known.place("abstention"),
        "Does the system ever decline, or pass a request on?",
        choices=choices,
        in_the_file=forms,
    )


def checks_and_measures(known: Known) -> Entries:
    """No limit is asked for on these. A person who wants one adds a gate."""
    proposal = known.proposal
    for check in proposal.checks:
        if check.expect is not None:
            at = known.place("checks", check.name)
            yield Filled(at, {"column": check.column, "expect": str(check.expect).lower()}, is_optional=True)
            yield from _its_judge(known, at, check.column, check.judge)
    for measure in proposal.measures[1:] if proposal.quality else proposal.measures:
        at = known.place("measures", measure.name)
        keys = {"column": measure.column, "unit": measure.unit, "over": "answers" if measure.is_rating else None}
        yield Filled(at, {key: value for key, value in keys.items() if value}, is_optional=True)
        if measure.needs_range and known.draft.get(at):
            yield _which_range(at, f"`{measure.column}`", measure)
        yield from _its_judge(known, at, str(measure.column), measure.judge)
    unused = [*proposal.other_results, *(check.column for check in proposal.checks if check.expect is None)]
    if unused:
        words = f"Not used, though they may be results: {_names(unused)}. Each can be one of `checks` or `measures`."
        yield Note(known.place("rows"), words)


def _its_judge(known: Known, at: Place, column: str, judge: str | None) -> Entries:
    if known.draft.get(at) is None:
        return
    if judge is None:
        yield Question((*at, "judge"), f"Which model gave `{column}`?", "Its name; or none, if no model did.")
    elif judge:
        yield Filled((*at, "judge"), judge)


def slices(known: Known) -> Entries:
    """What the results are broken down by."""
    proposal, place = known.proposal, known.place("rows", "slices")
    if known.has("slices") or (known.answer("no_slices") and not known.has("rows", "slices")):
        return
    if proposal.slices:
        yield Filled(place, proposal.slices)
        if proposal.other_slices:
            yield Note(place, f"The results could also be broken down by {_names(proposal.other_slices)}.")
    elif proposal.other_slices or not (known.has_file or known.has("counts")):
        yield which_slices(known)
    elif known.has_file and not known.has("rows", "slices"):
        yield Filled(known.place("no_slices"), "The file has no column to slice by.")
    if known.has("counts") or known.answer("rows", "slices") == []:
        hint = "Page 1 prints the reason, as a good overall figure can hide a group that is badly served."
        yield Question(known.place("no_slices"), "Why are the results not broken down?", hint)


def which_slices(known: Known) -> Question:
    proposal = known.proposal
    candidates = [*proposal.slices, *proposal.other_slices]
    choices = _column_choices(proposal, candidates, {known.place("no_slices"): None})[: len(candidates)]
    choices.append(Choice("None of them", [], stands_alone=True))
    hint = f"Such as {_names(candidates or ['language'])}. With none, remove this and give a reason in `no_slices`."
    words = "By which columns should the results be broken down?"
    return Question(known.place("rows", "slices"), words, hint, choices, takes_several=True)


def _each(names: Sequence[str]) -> list[Choice]:
    return [Choice(name, name) for name in names]


def _names(columns: Sequence[str]) -> str:
    """For a comment. A column's name can be a sentence too, as in a form's export."""
    names = list(filter(is_name, dict.fromkeys(columns)))
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return as_yaml(names[:_MOST_NAMED]) + more


PARTS = [results, kind, columns, classes, hits, quality, abstention, checks_and_measures, slices]
