"""What the list of questions is made of. Each part of it is a function that yields the entries which apply."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from releaserecord.counting.propose import Proposal
from releaserecord.problems import Place
from releaserecord.record.kinds import KINDS, Kind
from releaserecord.workflows.starter.draft import Draft
from releaserecord.workflows.starter.row_counts import RowCounts

Changes = Mapping[Place, object]
"""What an answer does to the bundle. None removes a key."""


@dataclass(frozen=True)
class Choice:
    words: str
    value: object
    """For the question's own key. A TODO in it leads to a further question."""
    also: Changes = field(default_factory=dict)
    stands_alone: bool = False
    """Where several may be chosen: whether it excludes the others."""
    warning: str = ""
    """For an answer that is taken as the truth, though `check` will refuse it."""


@dataclass(frozen=True)
class Question:
    """A key that only a person can give. It has no default, and the bundle's own rules check the answer."""

    place: Place
    words: str
    hint: str = ""
    """How to type the answer. With choices, only the file shows it."""
    choices: Sequence[Choice] = ()
    in_the_file: str = ""
    """The comment beside its TODO, where the words with the hint or the choices would not do."""
    takes_several: bool = False
    read: Callable[[str], Changes] | None = None
    """For a typed answer that is not simply the key's value. It may raise Refusal."""
    remark: Callable[[str], str] | None = None
    """What to say once a typed answer is taken."""
    adds_to_its_key: bool = False
    """Whether it is open even though its key has a value."""

    @property
    def comment(self) -> str:
        """What stands beside its TODO."""
        values = ", ".join(str(choice.value) for choice in self.choices)
        return self.in_the_file or f"{self.words} {self.hint or values}".strip()


@dataclass(frozen=True)
class Filled:
    """A key that needs no question, as a name or the file's format says it. What a person gave comes first."""

    place: Place
    value: object
    is_optional: bool = False
    """Whether it stays out once a person has deleted it from the file."""


@dataclass(frozen=True)
class Note:
    """Something to know about a key: a comment above it, and a line on the terminal."""

    place: Place
    words: str


Entry = Question | Filled | Note
Entries = Iterator[Entry]


@dataclass
class Known:
    """What the list goes by. The draft grows as the list is gone through, so an entry sees those before it."""

    draft: Draft
    evaluation: str
    proposal: Proposal
    """For the evaluation's rows, given the answers so far."""
    log: Proposal
    """For the queue's log."""
    counts: RowCounts | None
    """Once a person has seen them."""
    pointing_at: Callable[[Sequence[Path]], Changes]

    def place(self, *keys: str | int) -> Place:
        """Of a key of the evaluation."""
        return ("evaluations", self.evaluation, *keys)

    def has(self, *keys: str | int) -> bool:
        """Whether the evaluation has this key, if only as a TODO."""
        return self.draft.get(self.place(*keys)) is not None

    def answer(self, *keys: str | int) -> Any:
        """The value of a key of the evaluation. None while it is open."""
        return self.draft.answer_at(self.place(*keys))

    @property
    def has_file(self) -> bool:
        return self.answer("rows", "path") is not None

    @property
    def kind(self) -> Kind:
        """While it is open, the likeliest."""
        if self.has_file:
            return self.proposal.kind
        return KINDS.get(str(self.answer("kind")), self.proposal.kind)

    @property
    def classes(self) -> list[str]:
        """Their names, whether they were given as a list or as a mapping."""
        given = self.answer("classes")
        names = list(given.values()) if isinstance(given, dict) else given
        return list(dict.fromkeys(map(str, names))) if isinstance(names, list) else []

    @property
    def has_positive_class(self) -> bool:
        """While it is open, whether it may have one."""
        return self.kind.has_classes and self.answer("positive_class") not in ("none", [])

    @property
    def abstains(self) -> bool:
        """While it is open, whether the file suggests that it does."""
        policy = self.answer("abstention")
        if policy is None:
            return self.has_file and self.proposal.may_go_unanswered
        return str(policy).casefold() != "never"

    @property
    def may_go_unanswered(self) -> bool:
        """A system that never abstains may still fail to answer."""
        if self.abstains:
            return True
        if self.counts:
            return self.counts.answers < self.counts.requests
        if self.has("counts"):
            return bool(self.answer("counts", "coverage", "answered") != self.answer("counts", "coverage", "eligible"))
        return self.has_file and self.proposal.may_go_unanswered
