"""Puts together what is settled about a file, and what only the user can say."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from releaserecord.bundle.keys.rows import NO_COLUMN
from releaserecord.counting.engine import Engine
from releaserecord.counting.propose.checks import (
    ProposedCheck,
    ProposedMeasure,
    propose_checks,
    propose_measures,
    propose_quality,
)
from releaserecord.counting.propose.contents import ColumnContents, Contents, look_into
from releaserecord.counting.propose.names import NAMES, QUALITY, is_by_judge, is_by_person
from releaserecord.counting.propose.queue_log import log_columns
from releaserecord.counting.propose.roles import Roles, Settled, kind_named
from releaserecord.counting.propose.slices import propose_slices
from releaserecord.counting.propose.words import Words, may_go_unanswered, propose_words
from releaserecord.counting.readers import READERS, Reader
from releaserecord.counting.rows.interpret.matching import TOO_MANY_TO_ALL_BE_WRONG, is_unclear, matches
from releaserecord.counting.shards import find_files
from releaserecord.record.kinds import Kind
from releaserecord.record.kinds.answers import ANSWERS


@dataclass(frozen=True)
class Proposal:
    """How a bundle could read a file. The defaults are what is proposed when there is no file to look at."""

    # The file.

    reader: Reader = READERS[0]
    rows: int = 0
    header: list[str] = field(default_factory=list)
    values: dict[str, dict[str, int]] = field(default_factory=dict, repr=False)
    """Column → its commonest values, with their rows. They may be private."""
    runs: dict[str, list[str]] = field(default_factory=dict)
    """For each key of `rows` that must pick one run: the choices."""
    records: list[str] = field(default_factory=list)
    """The places in nested JSON that hold rows. The first was read."""
    names_format: bool = False
    """Whether a bundle must give its `format`."""
    needs_judgements: bool = False
    needs_size: bool = False
    """Whether a harness's log is of part of a data set, or cannot show that it is whole."""
    judge: str = ""
    """The model that graded the outcome, if a harness's log names one."""
    log_columns: dict[str, str | None] = field(default_factory=dict)
    """Only if the file is a queue's log: role → its column, or None where the user must name one."""
    contents: Contents | None = field(default=None, repr=False, compare=False)

    # Its results.

    kind: Kind = ANSWERS
    kinds: list[str] = field(default_factory=list)
    """Those that it could be, if the user must say. The rest of the proposal is for the first."""
    columns: dict[str, str] = field(default_factory=dict)
    """Role → the file's column, or `none`."""
    questions: dict[str, list[str]] = field(default_factory=dict)
    """A role that only the user can settle, or QUALITY → every candidate, with the likeliest first."""
    needed: list[str] = field(default_factory=list)
    """Those of the questions that must be answered with a column. With no outcome or quality, a pair is compared."""
    unusable: list[str] = field(default_factory=list)
    """Those of the questions whose role would take, by its name, a column that is repeated or cannot be read."""
    quality: ProposedMeasure | None = None
    """It is also the first of the measures."""
    words: Words = field(default_factory=Words)
    needs_cutoff: bool = False
    needs_match: bool = False
    may_go_unanswered: bool = True
    looks_judged: bool = False
    """Whether the columns suggest that a model gave the outcome."""

    # Its other columns.

    slices: list[str] = field(default_factory=list)
    other_slices: list[str] = field(default_factory=list)
    """Those of which only the user can say whether they describe the request."""
    other_results: list[str] = field(default_factory=list)
    """Those that are no slices because they look like results."""
    checks: list[ProposedCheck] = field(default_factory=list)
    measures: list[ProposedMeasure] = field(default_factory=list)

    def given(self, settled: Settled) -> "Proposal":
        """Proposes again, from all that the user has settled. It reads nothing, but needs the engine still open.

        Raises Refusal if that names a kind or a column that there is not.
        """
        if self.contents:
            return _propose(self.contents, settled)
        return replace(self, kind=kind_named(settled.kind)) if settled.kind else self


def propose(
    engine: Engine,
    path: str | Path | Sequence[str | Path],
    encoding: str | None,
    sheet: str | None,
    picked: Mapping[str, str] | None = None,
) -> Proposal:
    """`path` is as in a bundle, and `picked` has the keys of `rows` that choose a run or `records`.

    Raises Refusal if the rows cannot be read.
    """
    return _propose(look_into(engine, find_files(path), encoding, sheet, picked), Settled())


def _propose(contents: Contents, settled: Settled) -> Proposal:
    roles = Roles(contents, settled)
    of_the_file = _of_the_file(contents)
    if log := log_columns(contents, roles):
        return replace(of_the_file, log_columns=log)
    # A ranking's rows may be hits, while checks and measures are of requests.
    of_requests = [] if roles.kind.has_hits else [column for column in roles.free if not _is_second_opinion(column)]
    checks = propose_checks(contents, of_requests)
    quality = propose_quality(contents, roles)
    measures = [quality] if quality else []
    names = [check.name for check in checks] + [measure.name for measure in measures]
    measures += propose_measures(contents, of_requests, names)
    in_use = {check.column for check in checks if check.expect is not None} | {one.column for one in measures}
    slices = propose_slices(contents, roles, [column for column in roles.free if column.name not in in_use])
    words = propose_words(contents, roles, [column for column in contents.columns if column.name in in_use])
    return replace(
        of_the_file,
        kind=roles.kind,
        kinds=[kind.name for kind in roles.kinds] if len(roles.kinds) > 1 else [],
        columns=_column_names(contents, roles, settled),
        questions={role: [column.name for column in columns] for role, columns in roles.questions.items()},
        needed=roles.needed,
        unusable=roles.unusable,
        quality=quality,
        words=words,
        needs_cutoff=roles.needs_cutoff,
        needs_match=_needs_match(contents, roles),
        may_go_unanswered=may_go_unanswered(roles, words),
        looks_judged=roles.has("audit") or (roles.has("outcome") and is_by_judge(roles.columns["outcome"].name)),
        slices=slices.proposed,
        other_slices=slices.doubtful,
        other_results=slices.results,
        checks=checks,
        measures=measures,
    )


def _of_the_file(contents: Contents) -> Proposal:
    return Proposal(
        reader=contents.reader,
        rows=contents.rows,
        header=contents.header,
        values={column.name: column.values for column in contents.columns},
        runs=contents.runs,
        records=contents.records,
        names_format=contents.has_own_roles,
        needs_judgements=contents.reader.judgements is not None,
        needs_size=contents.loaded.run.extent in ("part", "unknown"),
        judge=_judge(contents),
        contents=contents,
    )


def _column_names(contents: Contents, roles: Roles, settled: Settled) -> dict[str, str]:
    """A known format's own roles need no entry."""
    names = {role: column.name for role, column in roles.columns.items()}
    names |= {role: NO_COLUMN for role in roles.switched_off if role not in roles.questions}
    names.pop(QUALITY, None)
    return {role: name for role, name in names.items() if role in settled.columns or not contents.has_own_roles}


def _judge(contents: Contents) -> str:
    """It is not known until the bundle has picked one way of scoring."""
    is_open = any(option.key in contents.runs and not option.picks_the_system for option in contents.reader.options)
    return "" if is_open else contents.loaded.run.judge


def _is_second_opinion(column: ColumnContents) -> bool:
    """Another's verdict on the whole answer is no check, unlike `judge_grounded`."""
    is_someones = is_by_judge(column.name) or is_by_person(column.name)
    names = NAMES["outcome"]
    return is_someones and not column.holds_amounts and column.is_named(f"{names.plain}|{names.possible}")


def _needs_match(contents: Contents, roles: Roles) -> bool:
    """Whether some free-text answer is right under one choice and wrong under the other, or none is right."""
    compares_text = not (roles.kind.has_classes or roles.kind.is_graded or roles.has("outcome"))
    if not (compares_text and roles.has("label") and roles.has("prediction")):
        return False
    engine, label, prediction = contents.engine, roles.columns["label"], roles.columns["prediction"]
    pairs = f"SELECT {label.alias} AS r_label, {prediction.alias} AS r_prediction FROM {contents.loaded.view}"
    if engine.all(f"SELECT 1 FROM ({pairs}) WHERE {is_unclear(engine)} LIMIT 1"):
        return True
    compared = f"({pairs}) WHERE tidy(r_label) != '' AND tidy(r_prediction) != ''"
    if engine.all(f"SELECT 1 FROM {compared} AND {matches(engine, None)} LIMIT 1"):
        return False
    return bool(engine.value(f"SELECT count(*) >= {TOO_MANY_TO_ALL_BE_WRONG} FROM {compared}"))
