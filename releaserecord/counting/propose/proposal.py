"""Puts the guesses about a file together."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from releaserecord.bundle.keys.rows import NO_COLUMN
from releaserecord.bundle.rules.dimensions import check_dimension
from releaserecord.counting.engine import Engine
from releaserecord.counting.propose.checks import ProposedCheck, ProposedMeasure, propose_checks, propose_measures
from releaserecord.counting.propose.contents import ColumnContents, Contents, look_into
from releaserecord.counting.propose.queue_log import log_columns
from releaserecord.counting.propose.roles import Roles
from releaserecord.counting.propose.verdicts import is_by_judge, is_by_person, overall_verdicts
from releaserecord.counting.propose.words import Words, may_go_unanswered, propose_words
from releaserecord.counting.readers import READERS, Reader
from releaserecord.counting.rows.interpret.matching import TOO_MANY_TO_ALL_BE_WRONG, is_unclear, matches
from releaserecord.record.kinds import Kind
from releaserecord.record.kinds.answers import ANSWERS


def needs_match(engine: Engine, contents: Contents, roles: Roles) -> bool:
    """Whether some free-text answer is right under one choice and wrong under the other, or none is right."""
    if roles.kind.has_classes or roles.has("outcome") or not {"label", "prediction"} <= roles.columns.keys():
        return False
    label, prediction = roles.columns["label"], roles.columns["prediction"]
    pairs = f"SELECT {label.alias} AS r_label, {prediction.alias} AS r_prediction FROM {contents.view}"
    if engine.all(f"SELECT 1 FROM ({pairs}) WHERE {is_unclear(engine)} LIMIT 1"):
        return True
    compared = f"({pairs}) WHERE tidy(r_label) != '' AND tidy(r_prediction) != ''"
    if engine.all(f"SELECT 1 FROM {compared} AND {matches(engine, None)} LIMIT 1"):
        return False
    return bool(engine.value(f"SELECT count(*) >= {TOO_MANY_TO_ALL_BE_WRONG} FROM {compared}"))


def _has_negative_number(engine: Engine, contents: Contents, name: str) -> bool:
    alias = next(column.alias for column in contents.columns if column.name == name)
    return bool(engine.all(f"SELECT 1 FROM {contents.view} WHERE regexp_matches({alias}, '^ *-[0.,]*[1-9]') LIMIT 1"))


_MOST_DIMENSIONS = 6
_MOST_VALUES = 30
_PRIVATE = r"(.* )?(question|prompt|query|input|output|answer|response|completion|text|message|comment|user|customer)"
_MEASUREMENT_LIST_OR_QUESTION = r"-?[0-9]*[.,][0-9]*[1-9][0-9]*|\[.*\]|.*\?"


def propose_slices(contents: Contents, free: list[ColumnContents]) -> list[str]:
    """The names of the first few suitable columns among those that have no other use."""
    return [column.name for column in free if _is_dimension(contents, column)][:_MOST_DIMENSIONS]


def _is_dimension(contents: Contents, column: ColumnContents) -> bool:
    if not column.name.startswith(contents.reader.slice_prefixes) or column.is_named(_PRIVATE):
        return False
    most_values = min(_MOST_VALUES, max(2, contents.rows // 4))
    if not 2 <= len(column.values) <= most_values:
        return False
    would_be_refused = any(check_dimension(column.name, column.values, ()))
    return not would_be_refused and all(map(_is_short_name, column.values))


def _is_short_name(value: str) -> bool:
    return len(value) <= 40 and len(value.split()) <= 4 and not re.fullmatch(_MEASUREMENT_LIST_OR_QUESTION, value)


@dataclass(frozen=True)
class Proposal:
    """How a bundle could read a file. The defaults are what is proposed when there is no file to look at."""

    reader: Reader = READERS[0]
    rows: int = 0
    header: list[str] = field(default_factory=list)
    runs: dict[str, list[str]] = field(default_factory=dict)
    """For each key of `rows` that must pick one run: the choices."""
    kind: Kind = ANSWERS
    columns: dict[str, str] = field(default_factory=dict)
    """Role → the file's column."""
    questions: dict[str, list[str]] = field(default_factory=dict)
    """Role → the columns with a telling name, where only the user can settle the role."""
    possible_count: str | None = None
    """A column that may say how many requests a row stands for. A wrong guess either way would change every figure."""
    words: Words = field(default_factory=Words)
    slices: list[str] = field(default_factory=list)
    may_go_unanswered: bool = True
    needs_match: bool = False
    needs_size: bool = False
    """Whether a harness's log is of part of a data set, or cannot show that it is whole."""
    records: list[str] = field(default_factory=list)
    """The places in nested JSON that hold rows. The first is proposed."""
    possible_outcomes: list[str] = field(default_factory=list)
    """The columns that look like verdicts by their values alone. If there is one, it is the outcome."""
    unusable: list[str] = field(default_factory=list)
    """The roles that would take, by its name, a column that is repeated or cannot be read."""
    log_columns: dict[str, str | None] = field(default_factory=dict)
    """Only if the file is a queue's log: role → its column, or None where the user must name one."""
    checks: list[ProposedCheck] = field(default_factory=list)
    measures: list[ProposedMeasure] = field(default_factory=list)
    needs_range: list[str] = field(default_factory=list)
    """The measures that have a negative value."""
    judge: str = ""
    """The model that graded the outcome, if a harness's log names one."""
    looks_judged: bool = False
    """Whether the columns suggest that a model gave the outcome."""


def propose(engine: Engine, path: Path, encoding: str | None, sheet: str | None) -> Proposal:
    """Raises Refusal if the file cannot be read."""
    contents = look_into(engine, path, encoding, sheet)
    roles = Roles(contents)
    log = log_columns(contents, roles)
    if log:
        return Proposal(contents.reader, contents.rows, contents.header, log_columns=log)
    words = propose_words(roles, contents.reader)
    count = roles.possible_count()
    free = _without_verdicts([column for column in roles.free if column != count])
    # A ranking's rows are hits, while checks and measures are of requests.
    of_requests = [] if roles.kind.has_hits else free
    measures = propose_measures(contents, of_requests)
    checks = propose_checks(contents, of_requests)
    return Proposal(
        reader=contents.reader,
        rows=contents.rows,
        header=contents.header,
        runs=contents.runs,
        kind=roles.kind,
        columns=_column_names(roles),
        questions={role: [column.name for column in columns] for role, columns in roles.questions.items()},
        possible_count=count.name if count else None,
        words=words,
        slices=propose_slices(contents, _without(free, _columns_in_use(checks, measures))),
        may_go_unanswered=may_go_unanswered(roles, words),
        needs_match=needs_match(engine, contents, roles),
        needs_size=contents.run.extent in ("part", "unknown"),
        records=contents.records,
        possible_outcomes=[column.name for column in roles.possible_outcomes],
        unusable=roles.unusable(),
        checks=checks,
        measures=measures,
        needs_range=[measure.name for measure in measures if _has_negative_number(engine, contents, measure.column)],
        judge=_judge(contents),
        looks_judged=_looks_judged(roles),
    )


def _column_names(roles: Roles) -> dict[str, str]:
    columns = {role: column.name for role, column in roles.columns.items()}
    if "id" in columns and "count" in columns:
        columns["count"] = NO_COLUMN
    return columns


def _judge(contents: Contents) -> str:
    """It is not known until the bundle has picked one way of scoring."""
    is_open = any(option.key in contents.runs and not option.picks_the_system for option in contents.reader.options)
    return "" if is_open else contents.run.judge


def _looks_judged(roles: Roles) -> bool:
    return roles.has("audit") or (roles.has("outcome") and is_by_judge(roles.columns["outcome"]))


def _columns_in_use(checks: list[ProposedCheck], measures: list[ProposedMeasure]) -> list[str]:
    """A yes or no that may not be a check can still be a slice."""
    return [check.column for check in checks if check.expect is not None] + [measure.column for measure in measures]


def _without(columns: list[ColumnContents], names: list[str]) -> list[ColumnContents]:
    return [column for column in columns if column.name not in names]


def _without_verdicts(columns: list[ColumnContents]) -> list[ColumnContents]:
    """A second opinion on the outcome is neither a check nor a slice."""
    opinions = [column.name for column in overall_verdicts(columns) if is_by_judge(column) or is_by_person(column)]
    return _without(columns, opinions)
