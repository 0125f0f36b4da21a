"""What a draft's mapping makes of its rows, for a person to confirm. They are read as `check` reads them."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from releaserecord.bundle.parsing.load import Document
from releaserecord.counting.rows.interpret.requests import Requests, totals
from releaserecord.problems.secrecy import without_secrets
from releaserecord.record.counted.outcome import Outcome
from releaserecord.record.kinds import Kind
from releaserecord.workflows.steps.counting import NewRelease
from releaserecord.workflows.steps.open_bundle import open_bundle

_LONGEST_CELL = 40
_WITHOUT_AN_ANSWER = {"withheld": "held back by the threshold", "escalated": "not answered", "errored": "errored"}


class Sort(NamedTuple):
    """The rows that are counted alike, such as the wrong ones."""

    name: str
    size: int
    example: str


@dataclass(frozen=True)
class RowCounts:
    """All but `sorts` are of the eligible requests."""

    sorts: list[Sort]
    requests: int
    answers: int
    abstentions: int
    by_label: Counter[str | None]


def count_rows(document: Document, evaluation: str) -> RowCounts:
    """Raises Refusal if the mapping or the rows would be refused."""
    with open_bundle(document, None) as opened:
        requests = NewRelease(opened).requests_of(evaluation)
        found = [(outcome, n) for outcome, n in totals(requests) if n]
        sizes, by_label = Counter[str](), Counter[str | None]()
        states = Counter[str]()
        for outcome, n in sorted(found, key=lambda total: _position(total[0])):
            sizes[_sort_of(outcome, requests.kind)] += n
            if outcome.scope == "eligible":
                states[outcome.state] += n
                by_label[outcome.label] += n
        return RowCounts(
            sorts=[Sort(name, size, _first_row(requests, name)) for name, size in sizes.items()],
            requests=_queries(requests) if requests.kind.has_hits else states.total(),
            answers=_queries(requests) if requests.kind.has_hits else states["answered"],
            abstentions=states["escalated"] + states["withheld"],
            by_label=by_label,
        )


def _position(outcome: Outcome) -> tuple[bool, ...]:
    """Right, wrong, unlabelled, and then the rest."""
    return outcome.scope != "eligible", outcome.state != "answered", outcome.right is None, not outcome.right


def _sort_of(outcome: Outcome, kind: Kind) -> str:
    if outcome.scope != "eligible":
        return "left out"
    if outcome.state != "answered":
        return _WITHOUT_AN_ANSWER[outcome.state]
    return {True: kind.nouns.right, False: kind.nouns.wrong, None: kind.nouns.unlabelled}[outcome.right]


def _queries(requests: Requests) -> int:
    return int(requests.engine.value(f"SELECT count(DISTINCT r_group) FROM {requests.rows} WHERE {requests.eligible}"))


def _first_row(requests: Requests, sort: str) -> str:
    """The cells that were read, under the file's own names."""
    is_of_sort = requests.having(lambda outcome: _sort_of(outcome, requests.kind) == sort)
    result = requests.engine.connection.execute(f"FROM {requests.rows} WHERE {is_of_sort} ORDER BY row LIMIT 1")
    row = dict(zip((column[0] for column in result.description), result.fetchall()[0], strict=True))
    cells = {}
    for alias in requests.loaded.found:
        number = row.get(f"{alias}_number")
        if alias in row:
            cells[requests.loaded.column(alias)] = f"{number:.10g}" if number is not None else str(row[alias] or "")
    return ", ".join(f"{_short(name)} = {_short(cell) or '(empty)'}" for name, cell in cells.items())


def _short(text: str) -> str:
    text = without_secrets(text)
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"
