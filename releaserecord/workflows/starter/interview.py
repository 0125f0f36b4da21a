"""Asks the open questions one by one. Once the mapping is whole, it shows what that counts, to be confirmed."""

from collections.abc import Callable, Sequence
from typing import Protocol

from releaserecord.bundle.parsing.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal, dotted
from releaserecord.workflows.starter.corrections import corrections
from releaserecord.workflows.starter.draft import Draft, as_yaml
from releaserecord.workflows.starter.question import Changes, Note, Question
from releaserecord.workflows.starter.row_counts import RowCounts, count_rows
from releaserecord.workflows.starter.starter import MAPPING, Starter, State

_ON_ALL_THE_GATES = ("no-error-gate", "no-coverage-gate")
"""A limit that could never fail is refused for these, and not at its own key."""


class Asker(Protocol):
    """A person. Asking raises KeyboardInterrupt or EOFError if they leave."""

    def say(self, text: str) -> None: ...

    def heading(self, text: str) -> None: ...

    def table(self, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None: ...

    def text(self, words: str, hint: str) -> str: ...

    def one_of(self, words: str, choices: Sequence[str]) -> int: ...

    def some_of(self, words: str, choices: Sequence[str]) -> list[int]:
        """At least one."""


class Interview:
    """`save` is given the bundle before each question and at the end, so that no way of stopping loses an answer."""

    def __init__(self, starter: Starter, asker: Asker, save: Callable[[Draft], None]) -> None:
        self._starter = starter
        self._asker = asker
        self._save = save
        self._heading = ""

    def run(self) -> None:
        is_confirmed = False
        while True:
            state = self._starter.state()
            self._save(state.draft)
            heading, question = state.open[0] if state.open else ("", None)
            if heading != MAPPING and state.known.has_file and not is_confirmed:
                self._begin(MAPPING)
                is_confirmed = self._confirm(state)
            elif question:
                self._begin(heading)
                self._ask(question)
            else:
                return

    def _begin(self, heading: str) -> None:
        if heading != self._heading:
            self._asker.heading(heading)
        self._heading = heading

    def _ask(self, question: Question) -> None:
        """Asks until the answer is one that the bundle takes."""
        take = self._take_choice if question.choices else self._take_text
        while True:
            try:
                objection = take(question)
            except Refusal as refusal:
                objection = _in_words(refusal.problems[0])
            if not objection:
                return
            self._asker.say(objection)

    def _take_text(self, question: Question) -> str | None:
        text = self._asker.text(question.words, question.hint).strip()
        if is_placeholder(text):
            return "This needs an answer. To leave it for later, press Ctrl-C: your answers are kept."
        self._take(question, question.read(text) if question.read else {question.place: text})
        if question.remark and (remark := question.remark(text)):
            self._asker.say(remark)
        return None

    def _take_choice(self, question: Question) -> str | None:
        words = [choice.words for choice in question.choices]
        if question.takes_several:
            chosen = [question.choices[index] for index in self._asker.some_of(question.words, words)]
        else:
            chosen = [question.choices[self._asker.one_of(question.words, words)]]
        alone = next((choice for choice in chosen if choice.stands_alone), None)
        if alone and len(chosen) > 1:
            return f"“{alone.words}” cannot go with another choice."
        value = [choice.value for choice in chosen] if question.takes_several and not alone else chosen[0].value
        changes = {**chosen[0].also, question.place: value}
        if chosen[0].warning:
            self._asker.say(chosen[0].warning)
            self._starter.answer(changes)
        else:
            self._take(question, changes)
        return None

    def _take(self, question: Question, changes: Changes) -> None:
        """Raises Refusal for the problems that are this answer's own."""
        before = self._starter.problems_with(self._starter.answers)
        own = [
            found
            for found in self._starter.problems_with(self._starter.with_changes(changes))
            if found.place[: len(question.place)] == question.place
            or (found.code in _ON_ALL_THE_GATES and found not in before and "gates" in question.place)
        ]
        if own:
            raise Refusal(*own)
        self._starter.answer(changes)

    def _confirm(self, state: State) -> bool:
        """Shows the mapping and its counts. False if the person has changed it."""
        known = state.known
        self._show_mapping(state)
        try:
            counts = count_rows(self._starter.document(state.draft), known.evaluation)
        except Refusal as refusal:
            for found in refusal.problems:
                self._asker.say(_in_words(found))
            choices = ["Change how the file is read", "Go on; I will mend the file or the bundle afterwards"]
            goes_on = self._asker.one_of("The rows cannot be counted like this. What now?", choices) == 1
            return goes_on or self._correct(state)
        self._show_counts(counts)
        if counts.abstentions and not known.abstains:
            self._asker.say(f"You said that it always answers, but {counts.abstentions:,} went unanswered.")
            return self._correct(state)
        if self._asker.one_of("Is that right?", ["Yes", "No, I will correct it"]) == 1:
            return self._correct(state)
        self._starter.counts = counts
        return True

    def _show_mapping(self, state: State) -> None:
        known = state.known
        self._asker.say(f"Read {known.proposal.rows:,} rows as `{known.kind.name}`, with:")
        values = {key: known.answer("rows", key) for key in ("columns", "values", "slices")}
        values |= {key: known.answer(key) for key in ("classes", "positive_class", "quality")}
        values |= {key: list(known.answer(key) or ()) for key in ("checks", "measures")}
        for key, value in values.items():
            if value:
                self._asker.say(f"  {key}: {as_yaml(value)}")
        for note in state.entries:
            if isinstance(note, Note):
                self._asker.say(note.words)

    def _show_counts(self, counts: RowCounts) -> None:
        rows = [[sort.name, f"{sort.size:,}", sort.example] for sort in counts.sorts]
        self._asker.table(["Counted as", "How many", "For example"], rows)

    def _correct(self, state: State) -> bool:
        """True if the person would rather go on as it is."""
        titles, questions = zip(*corrections(state.known, state.about_the_mapping), strict=True)
        chosen = self._asker.one_of("What should change?", [*titles, "Nothing here; I will edit the bundle afterwards"])
        if chosen == len(titles):
            return True
        self._ask(questions[chosen])
        return False


def _in_words(found: Problem) -> str:
    """The person has not seen the bundle, so a key is named without the way to it."""
    message = found.message.replace(dotted(found.place), "That", 1) if found.place else found.message
    return f"{message}. Help: {found.help}"
