"""Loads the columns of a file of rows that an evaluation needs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from releaserecord.bundle.keys.rows import NO_COLUMN, Columns, Rows
from releaserecord.counting.engine import Engine
from releaserecord.counting.readers.columns import lacks, load_roles
from releaserecord.counting.readers.loaded import Loaded, Wanted, header_key
from releaserecord.counting.rows.interpret.words import Vocabulary
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.counting.rows.load.joining import JoinedFile, Joiner
from releaserecord.counting.rows.load.judgements import require_both_files
from releaserecord.counting.rows.load.lists import LIST_ROLES, with_query_facts
from releaserecord.counting.rows.load.predictions import COMPARED_ROLES, with_errors
from releaserecord.counting.shards import Files
from releaserecord.counting.telling import ERROR_ROLES, REQUEST, TELLING_NAMES, calls_for
from releaserecord.problems import Problem, refuse_if_any
from releaserecord.record.counted.terms import Terms
from releaserecord.record.kinds import KINDS, Kind, kind_of
from releaserecord.text import fold

NUMBER_ROLES = ("score", "positive_score", "count", "rank")
PEOPLES_GRADE = "r_audit"
"""The alias of the column in which people give their own value of a judged quality."""
_NEGATIVE_NUMBER = r"-(?=.*[1-9])[0-9]+(\.[0-9]+)?"
_INSTEAD_OF = {
    "outcome": ", or name `label` and `prediction`",
    "prediction": "; with two classes and only a score, use `positive_score` and `cutoff`",
    "positive_score": "; a `cutoff` and a gate on `auc` each need the score of the positive class",
    "retrieved": "; for judged hits, name `group`, `rank` and `outcome`; for a TREC run, `format: trec`",
}


@dataclass(frozen=True)
class LoadedRows:
    """A file's rows in the engine."""

    engine: Engine
    loaded: Loaded
    rows: str
    """A relation with every row of the file: `row`, `kept`, `n`, and the columns that were loaded."""

    def has(self, role: str) -> bool:
        """Whether the file has a column in this role."""
        return f"r_{role}" in self.loaded.found

    @property
    def has_label_sample(self) -> bool:
        """Whether `sampled` marks the rows that were drawn for labelling. Beside an audit, it marks the audit's."""
        return self.has("sampled") and not self.has("audit")

    @property
    def kept_rows(self) -> str:
        """A relation with the rows that `where` keeps."""
        return f"(FROM {self.rows} WHERE kept)"

    @property
    def id_columns(self) -> list[str]:
        """The columns that tell requests apart: the id, within its group."""
        return [f"r_{role}" for role in ("group", "id") if self.has(role)]

    @property
    def identity(self) -> str:
        """SQL for those columns in the form in which they are compared. Empty if there are none."""
        return ", ".join(f"tidy({column})" for column in self.id_columns)


@dataclass(frozen=True)
class RowsFile(LoadedRows):
    """A file with every column that its instructions need. Its words have not been read yet."""

    instructions: Instructions
    joined: list[JoinedFile] = field(default_factory=list, kw_only=True)

    @property
    def terms(self) -> Terms:
        """The terms under which it is counted."""
        return self.instructions.terms

    @property
    def kind(self) -> Kind:
        """The definition of its evaluation's kind."""
        return kind_of(self.terms)

    @property
    def vocabulary(self) -> Vocabulary:
        """What its words mean."""
        rows, words = self.instructions.rows, self.loaded.reader.outcome_words
        return Vocabulary(self.terms, rows.values, words, self.instructions.is_format_1, rows.is_before_format_3)

    @property
    def compares_free_text(self) -> bool:
        """Whether an answer is right where its text equals its label's."""
        return self.has("label") and not (self.has("outcome") or self.terms.classes or self.terms.quality)

    def joined_file_of(self, role: str) -> JoinedFile | None:
        """The joined file that supplied a role's column, if one did."""
        return self.joined_file_with(f"r_{role}")

    def joined_file_with(self, alias: str) -> JoinedFile | None:
        """The joined file that supplied the column with this SQL name, if one did."""
        return next((file for file in self.joined if alias in file.aliases), None)

    @property
    def spellings(self) -> list[str]:
        """The SQL names of the columns that are sliced by."""
        return list(_spelling_columns(self.instructions))


def load_rows(engine: Engine, files: Files, instructions: Instructions) -> RowsFile:
    """Raises Refusal if the file cannot be read, or lacks a column that is needed."""
    instructions = _with_quality_in_no_role(instructions)
    mapping = instructions.rows
    require_both_files(files, mapping, instructions.judgements)
    numeric = (*NUMBER_ROLES, *COMPARED_ROLES) if instructions.errors else NUMBER_ROLES
    roles = _roles_used(instructions)
    sliced = _spelling_columns(instructions)
    joiner = Joiner(engine, instructions)
    named = replace(_named_columns(instructions), noticed=_telling_names(instructions))
    if "retrieved" in roles:
        named = replace(named, lists=[f"r_{role}" for role in LIST_ROLES], top=instructions.terms.k or 1)
    loaded, kept = load_roles(engine, files, mapping, mapping.columns, roles, sliced, numeric, joiner.extend, named)
    loaded = with_errors(engine, loaded, instructions)
    if "retrieved" in roles:
        instructions, loaded = _in_its_form(engine, loaded, instructions)
    kind = kind_of(instructions.terms)
    if instructions.quality:
        if not instructions.errors:
            loaded.found.pop("r_label", None)
    elif instructions.right_when and kind.takes_right_when:
        loaded.found.pop("r_label", None)
    elif not kind.has_classes and _asks_to_compare(mapping.columns, loaded):
        loaded.found.pop("r_outcome", None)
    rows = _without_negative_markers(engine, _weighted_rows(engine, loaded, kept), loaded, mapping, named)
    file = RowsFile(engine, loaded, rows, instructions, joined=joiner.files)
    refuse_if_any([*_missing_roles(file), *_missing_named_columns(file, named)])
    if instructions.is_baseline and loaded.found.pop("r_audit", None) is not None:
        loaded.found.pop("r_sampled", None)  # it marks the draw of that system's own audit, which is not used
    return file


def load_ids(engine: Engine, files: Files, mapping: Rows) -> LoadedRows:
    """Loads only who the requests are, which is all that is needed of development rows. Raises Refusal."""
    loaded, kept = load_roles(engine, files, mapping, mapping.columns, ("id", "group"), {})
    return LoadedRows(engine, loaded, _weighted_rows(engine, loaded, kept))


def _in_its_form(engine: Engine, loaded: Loaded, instructions: Instructions) -> tuple[Instructions, Loaded]:
    """A ranking's columns show whether its rows are judged hits or queries. A baseline's are as the release's."""
    found, terms = {alias.removeprefix("r_") for alias in loaded.found}, instructions.terms
    if not instructions.is_baseline:
        columns = instructions.rows.columns
        are_hits = found.issuperset(KINDS[terms.kind].needed_roles) or ("rank" in found and "retrieved" not in found)
        names_lists = found.issuperset(LIST_ROLES) and (columns.retrieved or columns.relevant)
        terms = terms.but(has_lists=None if are_hits and not names_lists else True)
    for role in {"rank", *LIST_ROLES}.difference(kind_of(terms).roles or ()):
        loaded.found.pop(f"r_{role}", None)
    if terms.has_lists and found.issuperset(LIST_ROLES):
        loaded = with_query_facts(engine, loaded, terms.k or 1)
    return replace(instructions, terms=terms), loaded


def _with_quality_in_no_role(instructions: Instructions) -> Instructions:
    """A column of ratings may well be called `score` or `label`. That name then gives it no role."""
    quality = instructions.quality
    if quality is None or quality.measure.column is None:
        return instructions
    unnamed = [role for role, column in instructions.rows.columns if column is None]
    return instructions.without_roles(
        *(one for one in unnamed if header_key(one) == header_key(quality.measure.column))
    )


def _spelling_columns(instructions: Instructions) -> dict[str, str]:
    return {f"spelling{index}": column for index, column in enumerate(instructions.slice_columns)}


def _named_columns(instructions: Instructions) -> Wanted:
    """The columns that a baseline may lack: those of errors, checks and measures."""
    columns = {}
    for role in _error_roles(instructions):
        column = getattr(instructions.rows.columns, role)
        if column and fold(column) != NO_COLUMN:
            columns[f"r_{role}"] = column
    numeric = []
    for name, alias in instructions.check_aliases.items():
        columns[alias] = instructions.checks[name].column or name
        if instructions.checks[name].needs_number:
            numeric.append(alias)
    for name, alias in instructions.measure_aliases.items():
        if name not in instructions.errors:
            columns[alias] = instructions.measures[name].column or name
            numeric.append(alias)
    if instructions.quality:
        numeric.append(PEOPLES_GRADE)
    return Wanted(columns, numeric, needs_outcome=not (instructions.right_when or instructions.quality))


def _error_roles(instructions: Instructions) -> tuple[str, ...]:
    """No record before format 3 was counted with them."""
    if instructions.rows.is_before_format_3:
        return ()
    return ERROR_ROLES


def _telling_names(instructions: Instructions) -> tuple[str, ...]:
    """The names that the rules for a new release look out for."""
    if instructions.is_recount:
        return ()
    roles = (*_error_roles(instructions), "group")
    columns = instructions.rows.columns
    names = [TELLING_NAMES[role] for role in roles if fold(getattr(columns, role) or "") != NO_COLUMN]
    if calls_for("group", columns.group or ""):
        names.append(REQUEST)
    return tuple(names)


def _without_negative_markers(engine: Engine, rows: str, loaded: Loaded, mapping: Rows, named: Wanted) -> str:
    """The rows, with a gap where a check or a measure has a number such as -1 that `values.unlabelled` lists."""
    markers = [float(word) for word in mapping.values.unlabelled if re.fullmatch(_NEGATIVE_NUMBER, word)]
    numbers = [f"{alias}_number" for alias in named.numeric if alias in loaded.found]
    if mapping.is_before_format_3 or not markers or not numbers:
        return rows
    listed = ", ".join(f"'{marker!r}'::DOUBLE" for marker in markers)
    gaps = ", ".join(f"CASE WHEN {number} NOT IN ({listed}) THEN {number} END AS {number}" for number in numbers)
    return engine.view(f"SELECT * REPLACE ({gaps}) FROM {rows}")


def _missing_named_columns(file: RowsFile, named: Wanted) -> Iterator[Problem]:
    needed = _needed_of_a_baseline(file.instructions) if file.instructions.is_baseline else named.columns
    for alias, column in named.columns.items():
        if alias in needed and alias not in file.loaded.found:
            yield lacks(file.loaded, column)


def _needed_of_a_baseline(instructions: Instructions) -> set[str]:
    """It may be older than a check or a measure, so it needs only those that decide its outcome or are compared."""
    compared = [gate for gate in instructions.gates if gate.is_against_baseline]
    checks = {*instructions.right_when, *(gate.check for gate in compared)}
    measures = {instructions.terms.quality, *(gate.measure for gate in compared)}
    needed = {alias for name, alias in instructions.check_aliases.items() if name in checks}
    return needed | {alias for name, alias in instructions.measure_aliases.items() if name in measures}


def _weighted_rows(engine: Engine, loaded: Loaded, kept: str) -> str:
    """The loaded rows with `kept` and `n`."""
    weight = "1"
    if "r_count" in loaded.found:
        weight = "coalesce(try_cast(r_count_number AS BIGINT), 0)"
    return engine.view(f"SELECT *, {kept} AS kept, {weight} AS n FROM {loaded.view}")


def _roles_used(instructions: Instructions) -> list[str]:
    terms = instructions.terms
    kind = kind_of(terms)
    if kind.is_ranked and not (instructions.is_baseline or instructions.rows.is_before_format_3):
        return [*(KINDS[terms.kind].roles or ()), *LIST_ROLES]  # of both forms
    if kind.roles is not None:
        return list(kind.roles)
    unused = {"rank", *LIST_ROLES, *ERROR_ROLES}
    if terms.cutoff is None and not instructions.gates_an_auc:
        unused.add("positive_score")
    is_too_old = instructions.rows.is_before_format_3 if kind.has_classes else instructions.is_format_1
    if not kind.takes_audit or is_too_old:
        unused.add("audit")
    return [role for role in Columns.model_fields if role not in unused]


def _asks_to_compare(columns: Columns, loaded: Loaded) -> bool:
    """A label and a prediction that the bundle names come before a column that is merely called `outcome`."""
    if columns.outcome or loaded.reader.is_harness:
        return False
    return bool(columns.label or columns.prediction) and {"r_label", "r_prediction"} <= loaded.found.keys()


def _roles_needed(file: RowsFile) -> list[str]:
    terms = file.terms
    if file.kind.needed_roles:
        return list(file.kind.needed_roles)
    needed = _roles_that_say_what_is_right(file)
    if terms.policy.threshold is not None:
        needed.append("score")
    if file.instructions.gates_an_auc and not terms.cutoff and not file.instructions.is_baseline:
        needed.append("positive_score")
    if file.instructions.declares_label_sample and not file.has("audit"):
        needed.append("sampled")
    return needed


def _roles_that_say_what_is_right(file: RowsFile) -> list[str]:
    if file.instructions.quality:
        return list(COMPARED_ROLES) if file.instructions.errors else []
    if file.terms.cutoff:
        return ["label", "positive_score"]
    if file.kind.has_classes or (file.has("label") and not file.has("outcome")):
        return ["label", "prediction"]
    if file.instructions.right_when:
        return []
    return ["outcome"]


def _missing_roles(file: RowsFile) -> Iterator[Problem]:
    for role in _roles_needed(file):
        if file.has(role):
            continue
        if other := _role_that_took(file, role):
            column = file.loaded.column(f"r_{other}")
            message = f"`rows.columns.{other}` names the column `{column}`, which leaves no column for `{role}`"
            fix = f"each needs a column of its own: correct `rows.columns.{other}`, or give `rows.columns.{role}`"
            yield Problem("missing-column", message, fix=fix, file=str(file.loaded.path))
        else:
            instead = "" if file.instructions.quality else _INSTEAD_OF.get(role, "")
            fix = f"name it in `rows.columns.{role}`{instead}"
            if file.loaded.reader.missing_column_hint:
                fix += f"; {file.loaded.reader.missing_column_hint}"
            yield lacks(file.loaded, role, fix)


def _role_that_took(file: RowsFile, role: str) -> str | None:
    """The other role to which the bundle gives the column that has this role's name."""
    for other, column in file.instructions.rows.columns:
        if column and header_key(column) == header_key(role) and file.has(other):
            return other
    return None
