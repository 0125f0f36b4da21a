"""The ways a job can stop. A failed gate is none of them: it is a value in the assessment."""

import difflib
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

Place = tuple[str | int, ...]


@dataclass(frozen=True)
class Explanation:
    rule: str
    help: str
    example: str


@cache
def catalogue() -> dict[str, Explanation]:
    entries = tomllib.loads(Path(__file__).with_name("catalogue.toml").read_text(encoding="utf-8"))
    return {code: Explanation(**entry) for code, entry in entries.items()}


@dataclass(frozen=True)
class Problem:
    """One reason to refuse. Without a `file`, it is about the bundle, at the keys in `place`."""

    code: str
    message: str
    place: Place = ()
    fix: str | None = None
    file: str | None = None
    line: int | None = None

    def __post_init__(self) -> None:
        if self.code not in catalogue():
            raise LookupError(f"the code `{self.code}` needs an entry in problems/catalogue.toml")

    @property
    def field(self) -> str:
        return dotted(self.place)

    @property
    def help(self) -> str:
        return self.fix or catalogue()[self.code].help

    def to_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("code", "file", "line", "field", "message", "help")}

    def __str__(self) -> str:
        origin = "".join(f"{part}:" for part in (self.file, self.line) if part is not None)
        return f"{origin} error[{self.code}]: {self.message}".strip()


class Refusal(Exception):
    """Evidence is missing or contradicts itself. Nothing was written."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(map(str, problems)))
        self.problems = problems

    def __repr__(self) -> str:
        codes = dict.fromkeys(problem.code for problem in self.problems)
        return f"{type(self).__name__}({len(self.problems):,} found: {quoted(codes, 3)})"


class NotAuthentic(Exception):
    """A document or archive is altered, incomplete, about something else, or signed by someone untrusted."""


class Expired(NotAuthentic):
    """A signature is intact, but its signer's time has run out, and nothing proves that it was made before then."""

    def __init__(self, message: str, signatures: dict[str, object] | None = None) -> None:
        super().__init__(message)
        self.signatures = signatures
        """For a document: who issued it and who decided what, as `verify --format json` prints it."""


class MachineFailure(Exception):
    """Something outside the evidence failed: a missing library, an unreachable timestamp authority."""


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Lets the steps after a refused one run, so that one run reports every independent problem."""
    try:
        yield
    except Refusal as refusal:
        problems.extend(refusal.problems)


def refuse_if_any(problems: Iterable[Problem]) -> None:
    if found := tuple(problems):
        raise Refusal(*found)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """An input that is absent or closed to us is the user's to fix; other I/O errors are the machine's."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, PermissionError) as error:
        raise Refusal(Problem("unreadable-file", f"cannot read {path}: {error.strerror}", file=str(path))) from None


def dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).removeprefix(".")


def quoted(words: Iterable[object], most: int = 12) -> str:
    listed = [text if len(text) <= 60 else text[:59] + "…" for text in map(str, words)]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(f"`{word}`" for word in listed[:most]) + more


def suggest(word: str, known: Iterable[str]) -> str:
    options = {option.casefold(): option for option in known}
    if close := difflib.get_close_matches(word.casefold(), options, n=1, cutoff=0.7):
        return f"did you mean `{options[close[0]]}`?"
    return f"the choices are {quoted(options.values(), 20)}" if options else "there is none to choose from"
