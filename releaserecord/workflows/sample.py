"""Draws the rows for people to label, as a file that `rows.join` reads back."""

import os
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.evaluation import Evaluation
from releaserecord.bundle.keys.rows import NO_COLUMN, Rows
from releaserecord.bundle.rules import check_bundle
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.rows.draw import before_any_sample, draw_more, draw_requests, labels_so_far, load_eligible
from releaserecord.counting.rows.interpret.judges import logged_judge
from releaserecord.counting.rows.interpret.words import QUALITY, words_to_write
from releaserecord.counting.rows.load.file import LoadedRows
from releaserecord.counting.rows.load.joining import DIGEST_COLUMN, DRAWN_COLUMN
from releaserecord.problems import Problem, Refusal, quoted, refuse_if_any
from releaserecord.record.kinds import Mean, kind_of
from releaserecord.workflows.steps.counting import instructions_for
from releaserecord.workflows.steps.open_bundle import open_bundle
from releaserecord.workflows.steps.sheets import sheet
from releaserecord.workflows.steps.writing import check_absent, write_file


@dataclass(frozen=True)
class Sample:
    """A sample that has been written, and what its evaluation must say to read it."""

    evaluation: str
    path: Path
    size: int
    """How many rows were newly drawn."""
    kept: int
    """How many rows of the earlier draw stand before those, with their labels."""
    role: str
    """That of the column which people fill in: `audit`, `label`, `outcome`, or the `quality` itself."""
    quality: Mean | None
    """The measure that grades each answer, where one does."""
    classes: list[str]
    """What to write for each class, where people give each request one."""
    columns: dict[str, str]
    """Role → the file's column, for that role and for `sampled`."""
    join: list[str | dict[str, str]]
    """The evaluation's `rows.join`, with this file last, and without any earlier sample."""
    replaces: list[str]
    """The earlier samples that the bundle joins."""
    own_outcome: str | None
    """The rows' own outcome column, if that is the role. It also holds escalations, so no other may take its place."""


def sample(path: Path, size: int, out: Path | None, name: str | None = None, *, adding: bool = False) -> Sample:
    """Draws up to `size` rows of the evaluation `name` into a new file: `out`, or else one beside the bundle.

    With `adding`, the file also has the rows that were drawn before. Raises Refusal with nothing written.
    """
    if out is not None:
        _check_output(out)
    with open_bundle(path, None) as opened, opened.document.locating():
        bundle = opened.bundle
        refuse_if_any([*opened.problems, *check_bundle(bundle)])
        name, mapping = _chosen(bundle, name)
        evaluation = bundle.evaluations[name]
        as_it_stands = replace(instructions_for(evaluation, mapping), joins=opened.joins(mapping))
        instructions = before_any_sample(opened.engine, as_it_stands)
        earlier_samples = [join for join in as_it_stands.joins if join.path.exists() and join not in instructions.joins]
        rows = load_eligible(opened.engine, opened.files_of(mapping.path), instructions)
        role = _role_to_fill(evaluation, mapping, rows)
        if adding or role == "audit":
            requests = opened.requests(mapping.path, as_it_stands if adding else instructions)
            kept, drawn = labels_so_far(requests, role), draw_more(requests, role, size)
        else:
            kept, drawn = {}, draw_requests(rows, size)
    if not drawn:
        why = "every one has been drawn already" if kept else "no request is eligible and answered"
        raise refusal("no-rows", rows.loaded.path, f"there is nothing to draw: {why}")

    quality = instructions.quality
    own_names = dict(mapping.columns) | {QUALITY: quality.measure.column if quality else None}
    columns = {added: _free_name(own_names[added], added, rows) for added in ("sampled", role)}
    header = [*map(rows.loaded.column, rows.id_columns), *columns.values(), DIGEST_COLUMN, DRAWN_COLUMN]
    labels = kept | dict.fromkeys(drawn, "")
    lines = [[*ids, "true", label, rows.loaded.digest.sha256, str(len(labels))] for ids, label in labels.items()]
    out = out or _free_path(path.parent, "audit" if role == "audit" else "sample")
    write_file(out, sheet([header, *lines], mapping.encoding))
    return Sample(
        evaluation=name,
        path=out,
        size=len(drawn),
        kept=len(kept),
        role=role,
        quality=quality,
        classes=words_to_write(evaluation.terms()),
        columns=columns,
        join=[*(join.given.as_typed for join in instructions.joins), os.path.relpath(out, opened.document.folder)],
        replaces=[join.given.path for join in earlier_samples],
        own_outcome=_own_outcome(role, mapping, rows),
    )


def _check_output(out: Path) -> None:
    check_absent(out)
    if out.suffix.lower() != ".csv":
        raise refusal("bad-value", out, f"a sample is a CSV file, and {out.name} is not named so", "end it in `.csv`")


def _free_path(folder: Path, stem: str) -> Path:
    """The first of `audit.csv`, `audit-2.csv` and so on that is not taken."""
    paths = (folder / (f"{stem}-{number}.csv" if number > 1 else f"{stem}.csv") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def _chosen(bundle: Bundle, asked_for: str | None) -> tuple[str, Rows]:
    """The name and rows of the evaluation that was asked for, or else of the only one that could be meant."""
    usable = {}
    for name, evaluation in bundle.evaluations.items():
        if evaluation.rows and kind_of(evaluation).takes_label_sample:
            usable[name] = evaluation.rows
    if not usable:
        message = "a sample is drawn from the `rows` of an evaluation of answers, classes or scores, and there are none"
        raise Refusal(Problem("missing-key", message, ("evaluations",), "give `rows`, with an id for each request"))
    if asked_for is None and len(usable) == 1:
        return usable.popitem()
    if asked_for is None or asked_for not in usable:
        message = f"a sample could be drawn for {quoted(usable)}"
        raise Refusal(Problem("several-runs", message, ("evaluations",), "pick an evaluation with `--evaluation`"))
    return asked_for, usable[asked_for]


def _role_to_fill(evaluation: Evaluation, mapping: Rows, rows: LoadedRows) -> str:
    if has_a_judge(evaluation, rows):
        return "audit"
    if kind_of(evaluation).has_classes:
        return "label"
    if evaluation.quality:
        return "label" if evaluation.measures[evaluation.quality].of else QUALITY
    if evaluation.right_when:
        message = "`right_when` decides which answers are right, and no judge is declared whom people could check"
        raise Refusal(Problem("missing-key", message, fix="name the model that made a check in its `judge`"))
    if mapping.columns.outcome or rows.loaded.reader.is_harness:
        return "outcome"
    if mapping.columns.label or (rows.has("prediction") and not _has_column(rows, "outcome")):
        return "label"
    return "outcome"


def has_a_judge(evaluation: Evaluation, rows: LoadedRows) -> bool:
    """Whether the bundle, or a harness's log, says that a model labelled these rows."""
    instructions = instructions_for(evaluation, evaluation.rows or Rows.model_construct(path=""))
    declared = [evaluation.dataset.judge, *(check.judge for check in instructions.deciding_checks.values())]
    if quality := instructions.quality:
        declared += [quality.measure.judge, rows.loaded.run.judge_of(quality.measure.column or "")]
    return any([*declared, logged_judge(rows.loaded.run, instructions)])


def _has_column(rows: LoadedRows, name: str) -> bool:
    return header_key(name) in map(header_key, rows.loaded.header)


def _own_outcome(role: str, mapping: Rows, rows: LoadedRows) -> str | None:
    name = mapping.columns.outcome or "outcome"
    if role == "outcome" and _has_column(rows, name):
        return name
    return None


def _free_name(name: str | None, role: str, rows: LoadedRows) -> str:
    """The bundle's own name for a role's column, unless the rows have such a column, which `join` would refuse."""
    if name is None or header_key(name) == NO_COLUMN:
        name = role
    while _has_column(rows, name):
        name = f"new_{name}"
    return name
