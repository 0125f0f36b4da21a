"""Asks on a terminal. Only `init` imports this, as the prompt library is slow to load."""

from collections.abc import Sequence
from typing import Any

import questionary
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent, merge_key_bindings

from releaserecord.cli import output
from releaserecord.problems.secrecy import without_secrets
from releaserecord.text import printable

_NOTHING_YET = -1
_MOST_WITHOUT_SEARCH = 12


class Prompts:
    """The interview's `Asker`. No answer is given by Enter alone."""

    def say(self, text: str) -> None:
        output.paragraphs([without_secrets(text)])

    def heading(self, text: str) -> None:
        output.line()
        output.line(text, output.BOLD)

    def table(self, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        output.table(columns, rows, left=len(columns))

    def text(self, words: str, hint: str) -> str:
        self._introduce(words, hint)
        return str(questionary.text("", qmark=" >").unsafe_ask())

    def one_of(self, words: str, choices: Sequence[str]) -> int:
        self._introduce(words)
        is_long = len(choices) > _MOST_WITHOUT_SEARCH
        first = questionary.Choice("(move with ↑ ↓, then Enter)", _NOTHING_YET)
        chosen = _NOTHING_YET
        while chosen == _NOTHING_YET:
            chosen = _ask(
                questionary.select(
                    "",
                    [first, *_listed(choices)],
                    qmark=" >",
                    instruction="(type to search)" if is_long else " ",
                    use_search_filter=is_long,
                    use_jk_keys=False,
                    erase_when_done=True,
                )
            )
        output.line(f" >  {choices[chosen]}")
        return chosen

    def some_of(self, words: str, choices: Sequence[str]) -> list[int]:
        self._introduce(words)
        chosen: list[int] = _ask(
            questionary.checkbox(
                "",
                _listed(choices),
                qmark=" >",
                instruction="(move with ↑ ↓, tick with Space, then Enter)",
                validate=lambda ticked: bool(ticked) or "Tick at least one, with Space.",
                erase_when_done=True,
            )
        )
        output.line(f" >  {', '.join(choices[index] for index in chosen)}")
        return chosen

    def _introduce(self, words: str, hint: str = "") -> None:
        """The prompt library would cut a long question short, so it is printed first."""
        output.paragraphs([f"{words} {hint}"], "? ")


def _listed(choices: Sequence[str]) -> list[questionary.Choice]:
    return [questionary.Choice(printable(without_secrets(words)), index) for index, words in enumerate(choices)]


def _ask(question: questionary.Question) -> Any:
    """Raises EOFError on Ctrl-D, which a list would otherwise ignore."""
    keys = KeyBindings()

    @keys.add("c-d", eager=True)
    def _end(event: KeyPressEvent) -> None:
        event.app.exit(exception=EOFError)

    application = question.application
    application.key_bindings = merge_key_bindings([application.key_bindings or KeyBindings(), keys])
    return question.unsafe_ask()
