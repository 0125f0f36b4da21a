"""A new bundle: a person's answers, and all that follows from them and from the files.

Only the answers are kept. The rest is worked out afresh from the list, so a correction leaves nothing stale behind.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.rows import NO_COLUMN, Columns
from releaserecord.bundle.parsing.load import Document, validate
from releaserecord.bundle.parsing.settings import Setting, with_settings
from releaserecord.bundle.parsing.tree import Tree
from releaserecord.bundle.rules import check_bundle
from releaserecord.counting.engine import Engine
from releaserecord.counting.propose import QUALITY, Proposal, Settled, propose
from releaserecord.counting.readers.loaded import header_key
from releaserecord.problems import Place, Problem, refuse_if_any
from releaserecord.record.kinds import KINDS
from releaserecord.text import fold, printable
from releaserecord.workflows.starter import mapping_questions, release_questions
from releaserecord.workflows.starter.draft import TODO, Draft
from releaserecord.workflows.starter.question import Changes, Entry, Filled, Known, Note, Question
from releaserecord.workflows.starter.row_counts import RowCounts
from releaserecord.workflows.steps.open_bundle import reader_options

MAPPING = "The results"
QUESTIONS = {MAPPING: mapping_questions.PARTS, **release_questions.PARTS}
"""The one list, by heading and in the order of asking."""

_HOW_TO_GO_ON = (
    "# Replace each TODO, or run `releaserecord init` on a terminal to be asked. Then run `releaserecord check`."
)
_LOG: Place = ("queue", "log")
_INSIDE_A_GATE = re.compile(r"[^=]*\.gates[.\[]")


@dataclass
class State:
    """The bundle as it stands, with a TODO for each open question."""

    known: Known
    entries: list[Entry] = field(default_factory=list)
    """All that apply, answered or not."""
    about_the_mapping: list[Question] = field(default_factory=list)
    open: list[tuple[str, Question]] = field(default_factory=list)
    """Each with its heading. Only the first is sure to apply, as its answer may close or open others."""

    @property
    def draft(self) -> Draft:
        return self.known.draft


class Starter:
    """The engine must stay open while it is used. Whatever reads a file raises Refusal if that cannot be read."""

    def __init__(self, engine: Engine, folder: Path) -> None:
        """`folder` is the bundle's."""
        self.answers = Draft({"format": "1"})
        self.evaluation = "main"
        self.counts: RowCounts | None = None
        self._engine = engine
        self._folder = folder
        self._deleted: set[Place] = set()
        self._settings: list[Setting] = []
        self._proposals: dict[str, Proposal] = {}

    def state(self, answers: Draft | None = None) -> State:
        """Goes through the list, with these answers or else its own."""
        answers = answers or self.answers
        proposals = self._proposal(answers), self._read(answers.get(_LOG))
        state = State(Known(answers.copy(), self.evaluation, *proposals, self.counts, self.pointing_at))
        prediction = self._place("rows", "columns", "prediction")
        if answers.get(prediction) == state.known.proposal.columns.get("positive_score"):
            state.draft.remove(prediction)  # it holds probabilities, and the list gives it that role
        for heading, parts in QUESTIONS.items():
            for part in parts:
                for entry in part(state.known):
                    self._apply(state, heading, entry)
        if state.open:
            state.draft.comments_above.setdefault(("format",), []).insert(0, _HOW_TO_GO_ON)
        return state

    def with_changes(self, changes: Changes) -> Draft:
        """A copy of its answers."""
        answers = self.answers.copy()
        for place in [place for place, value in changes.items() if value is None]:
            answers.remove(place)
        for place, value in changes.items():
            if value is not None:
                answers.set(place, value)
        return answers

    def answer(self, changes: Changes) -> None:
        self.answers = self.with_changes(changes)

    def pointing_at(self, paths: Sequence[Path], opening: Mapping[str, str] | None = None) -> Changes:
        """The answer that these files are the evaluation's rows; or the queue's log, if they look like one.

        `opening` may have their `encoding` and `sheet`.
        """
        # Only the folder is resolved, as a file's own name may be what tells its format.
        names = [os.path.relpath(path.parent.resolve() / path.name, self._folder.resolve()) for path in paths]
        table = {"path": names if len(names) > 1 else names[0], **(opening or {})}
        rows = self._place("rows")
        given = self.answers.get(rows)
        proposal = self._read((given if isinstance(given, dict) else {}) | table, paths)
        return {(*(_LOG if proposal.log_columns else rows), key): value for key, value in table.items()}

    def take_settings(self, settings: Sequence[str]) -> None:
        """Each `KEY=VALUE` is an answer. One that is inside a gate has to wait for `take_gate_settings`."""
        self._set([setting for setting in settings if not _INSIDE_A_GATE.match(setting)])

    def take_gate_settings(self, settings: Sequence[str]) -> None:
        """The gates are numbered as in the file, so these come once that is known. Raises Refusal for any bad one."""
        if inside := [setting for setting in settings if _INSIDE_A_GATE.match(setting)]:
            self.answer({self._place("gates"): self.state().draft.get(self._place("gates"))})
            self._set(inside)
        if settings:
            problems = self.problems_with(self.answers)
            with Document(settings=self._settings).locating():
                refuse_if_any(found for found in problems if any(_is_about(found, one.place) for one in self._settings))

    def go_on_from(self, written: Draft) -> None:
        """Takes a bundle's keys and comments as answers, but for those that would be written again as they are."""
        evaluations = written.get(("evaluations",))
        if isinstance(evaluations, dict) and evaluations:
            unfinished = [place[1] for place in written.todos() if place[0] == "evaluations" and place[1:]]
            self.evaluation = str(next(iter(unfinished or evaluations)))
        self.answers = Draft(written.values)
        optional = [entry for entry in self.state().entries if isinstance(entry, Filled) and entry.is_optional]
        self._deleted = {entry.place for entry in optional if written.get(entry.place) is None}
        whole = self.state()
        for entry in reversed(whole.entries):
            if isinstance(entry, Filled) or self.answers.get(entry.place) == TODO:
                without = self.with_changes({entry.place: None})
                if self.state(without).draft.values == whole.draft.values:
                    self.answers = without
        ours = {_HOW_TO_GO_ON, *map(_comment_of, [*whole.entries, *self.state().entries])}
        self.answers.comments = {place: text for place, text in written.comments.items() if text not in ours}
        for place, lines in written.comments_above.items():
            self.answers.comments_above[place] = [line for line in lines if line not in ours]

    def problems_with(self, answers: Draft) -> list[Problem]:
        """What the bundle's own parsers and rules find in the keys that have a value so far."""
        draft = self.state(answers).draft
        for place in reversed(draft.todos()):  # a rule that met one would be skipped
            if isinstance(place[-1], str):
                draft.remove(place)
        bundle, problems = validate(self.document(draft), Bundle, reader_options)
        return [found for found in (*problems, *check_bundle(bundle)) if draft.answer_at(found.place) is not None]

    def document(self, draft: Draft) -> Document:
        """As if the draft had been read from a file in the bundle's folder."""
        return Document(self._folder / "bundle", Tree(draft.values))

    def _apply(self, state: State, heading: str, entry: Entry) -> None:
        draft, place = state.draft, entry.place
        state.entries.append(entry)
        if heading == MAPPING and isinstance(entry, Question):
            state.about_the_mapping.append(entry)
        if isinstance(entry, Note):
            draft.comments_above.setdefault(place, []).append(_comment_of(entry))
        elif isinstance(entry, Filled):
            if draft.answer_at(place) is None and place not in self._deleted:
                draft.set(place, entry.value)
        elif draft.answer_at(place) is None or entry.adds_to_its_key:
            state.open.append((heading, entry))
            draft.set(place, draft.answer_at(place) or TODO)
            is_in_a_list = isinstance(place[-2:][0], int)  # a gate is on one line
            draft.comments.setdefault(place[:-1] if is_in_a_list else place, _comment_of(entry))

    def _place(self, *keys: str) -> Place:
        return ("evaluations", self.evaluation, *keys)

    def _set(self, settings: Sequence[str]) -> None:
        if self.answers.get(self._place()) is None:
            self.answers.set(self._place(), {})
        self.answers.values, made = with_settings(self.answers.values, settings)
        self._settings += made

    def _proposal(self, answers: Draft) -> Proposal:
        """For the evaluation's rows, given the kind and the columns that were answered."""
        rows = answers.get(self._place("rows"))
        proposal = self._read(rows)
        if proposal.contents is None:
            return proposal
        kind = fold(str(answers.get(self._place("kind"))))
        columns = {role: answers.answer_at(self._place("rows", "columns", role)) for role in Columns.model_fields}
        if name := answers.answer_at(self._place("quality")):
            measure = self._place("measures", str(name))
            columns[QUALITY] = NO_COLUMN if answers.get((*measure, "of")) else answers.get((*measure, "column")) or name
        names = {header_key(name): name for name in proposal.values} | {NO_COLUMN: NO_COLUMN}
        named = {role: names.get(header_key(name)) for role, name in columns.items() if isinstance(name, str)}
        settled = Settled(kind if kind in KINDS else None, {role: name for role, name in named.items() if name})
        if settled == Settled():
            return proposal
        key = f"{id(proposal)} {settled}"
        if key not in self._proposals:
            self._proposals[key] = proposal.given(settled)
        return self._proposals[key]

    def _read(self, table: Any, paths: Sequence[Path] = ()) -> Proposal:
        """What is proposed for a block such as `rows`. Its files are read once for each way of opening them."""
        if not isinstance(table, dict) or table.get("path") in (None, "", TODO):
            return Proposal()
        given = {key: table.get(key) for key in ("encoding", "sheet", "records", *reader_options())}
        opening = {key: value for key, value in given.items() if isinstance(value, str) and value not in ("", TODO)}
        key = json.dumps([table["path"], opening])
        if key not in self._proposals:
            names = table["path"] if isinstance(table["path"], list) else [table["path"]]
            files = list(paths) or [Path(os.path.relpath(self._folder.resolve() / str(name))) for name in names]
            encoding, sheet = opening.pop("encoding", None), opening.pop("sheet", None)
            self._proposals[key] = propose(
                self._engine, files if files[1:] else files[0], encoding, sheet, picked=opening
            )
        return self._proposals[key]


def _is_about(found: Problem, place: Place) -> bool:
    """A misspelt block is refused at its own place, which is above that of the key in it."""
    is_above = found.code == "unknown-key" and place[: len(found.place)] == found.place
    return is_above or found.place[: len(place)] == place


def _comment_of(entry: Entry) -> str:
    if isinstance(entry, Filled):
        return ""
    return f"# {printable(entry.comment if isinstance(entry, Question) else entry.words)}"
