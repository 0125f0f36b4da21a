"""The ways a job can stop. A failed gate is none of them: it is a value in the assessment."""

import difflib
import errno
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, wraps
from importlib import import_module
from pathlib import Path
from typing import ParamSpec, TypeVar

from releaserecord.problems.secrecy import without_secrets

Place = tuple[str | int, ...]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_UNREACHABLE = {errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EACCES}
"""What is wrong with a path, and not with the machine, whatever is done with it."""
_UNREADABLE = _UNREACHABLE | {errno.ENOENT, errno.EISDIR, errno.EPERM, errno.ENXIO}
_UNWRITABLE = _UNREADABLE | {errno.EROFS, errno.EEXIST, errno.EINVAL, errno.EILSEQ, errno.EBUSY, errno.EXDEV}


@dataclass(frozen=True)
class Explanation:
    rule: str
    help: str
    example: str
    has_one_cause: bool = False
    """Whether the rule is the reason for every problem with this code, even one that brings its own help."""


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
        for name in ("message", "fix", "file"):
            if text := getattr(self, name):
                object.__setattr__(self, name, without_secrets(text))
        place = tuple(without_secrets(step) if isinstance(step, str) else step for step in self.place)
        object.__setattr__(self, "place", place)

    @property
    def field(self) -> str:
        return dotted(self.place)

    @property
    def help(self) -> str:
        return self.fix or catalogue()[self.code].help

    @property
    def note(self) -> str | None:
        """Why it matters. One with its own help may have another cause than the code's rule gives, so has no note."""
        entry = catalogue()[self.code]
        return entry.rule if self.fix is None or entry.has_one_cause else None

    @property
    def with_help(self) -> str:
        return f"{self}. Help: {self.help}"

    def to_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("code", "file", "line", "field", "message", "help")}

    def __str__(self) -> str:
        origin = "".join(f"{part}:" for part in (self.file, self.line) if part is not None)
        return f"{origin} error[{self.code}]: {self.message}".strip()


class Refusal(Exception):
    """Evidence is missing or contradicts itself. Nothing was written."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__("\n".join(problem.with_help for problem in problems))
        self.problems = problems

    def __repr__(self) -> str:
        codes = dict.fromkeys(problem.code for problem in self.problems)
        return f"{type(self).__name__}({len(self.problems):,} found: {quoted(codes, 3)})"


class NotAuthentic(Exception):
    """A document or archive is altered, incomplete, about something else, or signed by someone untrusted."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


@dataclass(frozen=True)
class IntactDocument:
    """What can still be said of a document whose signing time is unproven."""

    kind: str
    id: str
    system: str
    version: str
    verdict: str | None
    """For a record."""
    decided_against: str | None
    """`rejected` or `withdrawn`, which holds whenever it was signed."""
    signers: list[str]
    """A line for each."""
    signatures: dict[str, object]
    """The same, as `verify --format json` prints it."""
    way_on: str = "if an archive held it by then, verify the newest copy there, with `--archive`"


class Expired(NotAuthentic):
    """A signature is intact, but its signer's time has run out, and nothing proves that it was made before then."""

    def __init__(self, message: str, document: IntactDocument | None = None) -> None:
        super().__init__(message)
        self.document = document


class MachineFailure(Exception):
    """Something outside the evidence failed: a missing library, an unreachable timestamp authority."""

    def __init__(self, message: str) -> None:
        super().__init__(without_secrets(message))


def require_supported_system() -> None:
    """Raises `MachineFailure` on a system that cannot lock a folder, as every job may have to."""
    try:
        import_module("fcntl")
    except ImportError:
        message = "this system is not supported, as it has no `fcntl` file locks: use Linux or macOS, or WSL on Windows"
        raise MachineFailure(message) from None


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
    except OSError as error:
        if error.errno not in _UNREADABLE:
            raise
        raise Refusal(Problem("unreadable-file", f"cannot read {path}: {error.strerror}", file=str(path))) from None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """An output's path that cannot be used is the user's to fix; a full disk and the like are the machine's."""
    try:
        yield
    except OSError as error:
        if error.errno not in _UNWRITABLE:
            raise
        raise Refusal(Problem("bad-path", f"cannot write {path}: {error.strerror}")) from None


@contextmanager
def refusing_bad_paths() -> Iterator[None]:
    """For a whole job. Merely asking whether a path exists fails if it is too long, or in a folder closed to us."""
    try:
        yield
    except (OSError, RuntimeError) as raised:
        # `Path.resolve` reports a loop of links as a RuntimeError.
        error = raised if isinstance(raised, OSError) else raised.__context__
        if not isinstance(error, OSError) or error.errno not in _UNREACHABLE or error.filename is None:
            raise
        raise Refusal(Problem("bad-path", f"cannot use {error.filename}: {error.strerror}")) from None


def public_job(job: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Marks a function of the Python interface, so that it stops as the command does."""

    @wraps(job)
    def run(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        try:
            with refusing_bad_paths():
                return job(*arguments, **keywords)
        except (Refusal, NotAuthentic, MachineFailure) as error:
            error.__context__ = None  # a library's own error may hold a whole path or file, which may be a key
            raise

    return run


def dotted(place: Place) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in place).removeprefix(".")


def quoted(words: Iterable[object], most: int = 12) -> str:
    listed = list(map(str, words))
    # A key is hidden before it is cut, as its start alone may not be recognised.
    texts = map(without_secrets, listed[:most])
    shown = [text if len(text) <= 60 else text[:59] + "…" for text in texts]
    more = f" and {len(listed) - most:,} more" if len(listed) > most else ""
    return ", ".join(f"`{text}`" for text in shown) + more


def suggest(word: str, known: Iterable[str]) -> str:
    options = {option.casefold(): option for option in known}
    if close := difflib.get_close_matches(word.casefold(), options, n=1, cutoff=0.7):
        return f"did you mean `{options[close[0]]}`?"
    return f"the choices are {quoted(options.values(), 20)}" if options else "there is none to choose from"
