"""The little text that a record takes from a file, with a `Withheld` in place of whatever `why_private` objects to."""

import hmac
import re
from collections.abc import Collection

from releaserecord.bundle.privacy import WHEN_PUBLISHED, WHEN_SLICED, is_path, why_private
from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.loaded import Loaded, header_key
from releaserecord.record.counted.withheld import Private, Shown, ShownFilter, Withheld
from releaserecord.text import fold_value

_PRIVATE_ROLES = ("id", "group", "assignee")
_PEOPLE = re.compile(
    r"(assignee|reviewer|annotator|labell?er|rater|author|owner|customer|user|patient|employee)( ?name| id)?"
    r"|(first|last|full|agent|client) ?name|surname|assigned to|(review|handl|resolv|clos|labell?|annotat)ed by"
)
"""The names of columns that hold people, as `header_key` gives them."""
_MOST_WORDS_SHOWN = 20
_MOST_VALUES_LOOKED_AT = 2_000
_COMMON = 0.1
"""A value that this share of a file's requests have is a category, whatever else its column holds."""
_DIGEST_DIGITS = 12


def role_of(loaded: Loaded, column: str) -> str | None:
    """The role that a column was found to have, if it is one that names requests or people."""
    for role in _PRIVATE_ROLES:
        alias = f"r_{role}"
        if alias in loaded.found and header_key(loaded.column(alias)) == header_key(column):
            return role
    return None


def is_published(column: str, publish: Collection[str]) -> bool:
    """Whether `rows.publish` lists it."""
    return header_key(column) in map(header_key, publish)


def shown_filter(
    engine: Engine, loaded: Loaded, rows: str, publish: Collection[str] = (), joined: Collection[str] = ()
) -> ShownFilter:
    """A file's `where`. `rows` is a relation with all its rows and their `n`.

    `joined` are the aliases of the columns that came from other files. Their values get no digests, as this file
    may be public where those are not.
    """
    shown: ShownFilter = {}
    for index, (column, values) in enumerate(loaded.where.items()):
        alias = f"where{index}"
        role = role_of(loaded, column) or ("assignee" if _PEOPLE.fullmatch(header_key(column)) else None)
        allowed = WHEN_PUBLISHED if is_published(column, publish) else frozenset()
        why = why_private(_with_their_column(engine, rows, alias, values), role, allowed)
        if why is None:
            shown[column] = list(values)
        else:
            digests = [] if alias in joined else _digests(loaded, values)
            shown[column] = [Withheld(why=why, count=len(values), digests=digests)]
    return shown


def _with_their_column(engine: Engine, rows: str, alias: str, listed: list[str]) -> dict[str, int]:
    """Value → requests, for what a filter is judged by. A name is told only by the company that it keeps."""
    sql = f"SELECT {alias}, sum(n), sum(sum(n)) OVER () FROM {rows} GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
    commonest = engine.all(sql, _MOST_VALUES_LOOKED_AT)
    sizes = {value: n for value, n, _ in commonest}
    categories = {fold_value(value): n for value, n, total in commonest if n >= _COMMON * total}
    if all(fold_value(value) in categories for value in listed):
        return {value: categories[fold_value(value)] for value in listed}
    return dict.fromkeys(listed, 1) | sizes


def shown_name(loaded: Loaded, name: str) -> Shown:
    """A column's name, an option such as a harness's prompt, or one of the bundle's words for an outcome."""
    why = why_private(name)
    return name if why is None else Withheld(why=why, digests=_digests(loaded, [name]))


def shown_words(words: list[str]) -> list[Shown]:
    """The words that a bundle lists for one meaning. They decide nothing later, so they need no digests."""
    if len(words) > _MOST_WORDS_SHOWN:
        return [Withheld(why=Private.LONG, count=len(words))]
    reasons = map(why_private, words)
    return [word if why is None else Withheld(why=why) for word, why in zip(words, reasons, strict=True)]


def _digests(loaded: Loaded, values: list[str]) -> list[str]:
    """A name is easily guessed, so a plain digest would give it away. These can be made only from the whole file."""
    key = loaded.digest.key.encode()
    folded = {fold_value(value).encode(errors="replace") for value in values}
    return sorted(hmac.new(key, value, "sha256").hexdigest()[:_DIGEST_DIGITS] for value in folded)


def model_name(logged: str) -> str:
    """A harness may log a model by its local path, or by an address with an account or a key in it: keep its end."""
    if not is_path(logged) and not why_private(logged, allowed=WHEN_SLICED):
        return logged
    end = re.split(r"[/\\@]", logged.partition("?")[0].rstrip("/\\"))[-1]
    if not end or why_private(end, allowed=WHEN_SLICED):
        return "(name withheld)"
    return end
