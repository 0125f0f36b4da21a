"""Draws the rows for people to label, as a file that `rows.join` reads back."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.evaluation import Evaluation
from releaserecord.bundle.keys.rows import NO_COLUMN, Rows
from releaserecord.bundle.parsing.load import Input
from releaserecord.bundle.rules import check_bundle
from releaserecord.counting.files import refusal
from releaserecord.counting.readers.loaded import header_key
from releaserecord.counting.rows.draw import (
    Ids,
    Texts,
    before_any_sample,
    draw_more,
    draw_requests,
    labels_so_far,
    load_eligible,
    texts_in_sample,
    texts_of,
)
from releaserecord.counting.rows.interpret.judges import logged_judge
from releaserecord.counting.rows.interpret.words import QUALITY, words_to_write
from releaserecord.counting.rows.load.file import LoadedRows
from releaserecord.counting.rows.load.instructions import Instructions
from releaserecord.counting.rows.load.joining import DIGEST_COLUMN, DRAWN_COLUMN
from releaserecord.counting.rows.showing import Showing
from releaserecord.problems import Problem, Refusal, quoted, refuse_if_any
from releaserecord.record.kinds import Mean, kind_of
from releaserecord.workflows.steps.counting import instructions_for
from releaserecord.workflows.steps.open_bundle import OpenBundle, open_bundle
from releaserecord.workflows.steps.sheets import fitted, sheet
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
    shown: list[str]
    """The file's columns of text for people to read."""
    offered: list[str]
    """The rows' columns that could be shown."""
    join: list[str | dict[str, str]]
    """The evaluation's `rows.join`, with this file last, and without any earlier sample."""
    replaces: list[str]
    """The earlier samples that the bundle joins."""
    own_outcome: str | None
    """The rows' own outcome column, if that is the role. It also holds escalations, so no other may take its place."""


def sample(
    given: Input,
    size: int,
    out: Path | None,
    name: str | None = None,
    *,
    adding: bool = False,
    show: Sequence[str] = (),
) -> Sample:
    """Draws up to `size` rows of the evaluation `name` into a new file: `out`, or else one beside the bundle.

    The columns in `show` stand beside each id. With `adding`, the file also has the rows that were drawn before, and
    the columns that their file had. Raises Refusal with nothing written.
    """
    if out is not None:
        _check_output(out)
    with open_bundle(given, None) as opened, opened.document.locating():
        bundle = opened.bundle
        refuse_if_any([*opened.problems, *check_bundle(bundle)])
        name, mapping = _chosen(bundle, name)
        evaluation, files = bundle.evaluations[name], opened.files_of(mapping.path)
        as_it_stands = replace(instructions_for(evaluation, mapping), joins=opened.joins(mapping))
        instructions = before_any_sample(opened.engine, as_it_stands)
        earlier_samples = [join for join in as_it_stands.joins if join.path.exists() and join not in instructions.joins]
        rows = load_eligible(opened.engine, files, instructions)
        role = _role_to_fill(evaluation, mapping, rows)
        showing = Showing(rows, as_it_stands)
        asked_for = showing.chosen(show)
        kept, drawn = _draw(opened, rows, as_it_stands if adding else instructions, role, size, adding)
        labels = kept | dict.fromkeys(drawn, "")

        earlier: Texts = {}
        for file in earlier_samples if kept else ():
            earlier |= texts_in_sample(rows, file, mapping, kept)
        shown = list(dict.fromkeys([*showing.shown_under(earlier), *asked_for]))
        texts = texts_of(load_eligible(opened.engine, files, instructions, shown), shown, labels) if shown else {}

    quality, folder = instructions.quality, opened.document.folder
    own_names = dict(mapping.columns) | {QUALITY: quality.measure.column if quality else None}
    columns = {added: _free_name(own_names[added], added, rows) for added in ("sampled", role)}
    to_read = {showing.heading_of(column): cells for column, cells in texts.items()}
    to_fill = {columns["sampled"]: dict.fromkeys(labels, "true"), columns[role]: labels}
    out = out or _free_path(folder, "audit" if role == "audit" else "sample")
    join = _write(out, _lines(rows, labels, to_read, to_fill, earlier), mapping.encoding, folder)
    return Sample(
        evaluation=name,
        path=out,
        size=len(drawn),
        kept=len(kept),
        role=role,
        quality=quality,
        classes=words_to_write(evaluation.terms()),
        columns=columns,
        shown=list(to_read),
        offered=showing.offered,
        join=[*(other.given.as_typed for other in instructions.joins), join],
        replaces=[other.given.path for other in earlier_samples],
        own_outcome=_own_outcome(role, mapping, rows),
    )


def _draw(
    opened: OpenBundle, rows: LoadedRows, instructions: Instructions, role: str, size: int, adding: bool
) -> tuple[dict[Ids, str], list[Ids]]:
    """The requests that were drawn before, with their labels, and the new ones."""
    if adding or role == "audit":
        requests = opened.requests(instructions.rows.path, instructions)
        kept, drawn = labels_so_far(requests, role), draw_more(requests, role, size)
    else:
        kept, drawn = {}, draw_requests(rows, size)
    if not drawn:
        why = "every one has been drawn already" if kept else "no request is eligible and answered"
        raise refusal("no-rows", rows.loaded.path, f"there is nothing to draw: {why}")
    return kept, drawn


def _lines(rows: LoadedRows, drawn: Collection[Ids], to_read: Texts, to_fill: Texts, earlier: Texts) -> list[list[str]]:
    """The sheet's header, and a line for each request."""
    id_names = map(rows.loaded.column, rows.id_columns)
    table = {name: {ids: ids[place] for ids in drawn} for place, name in enumerate(id_names)}
    for heading, cells in to_read.items():
        table |= fitted(heading, cells)
    table |= to_fill
    checked = {DIGEST_COLUMN: rows.loaded.digest.sha256, DRAWN_COLUMN: str(len(drawn))}
    table |= _notes_in(earlier, known=[*table, *checked, *rows.loaded.header])
    table |= {heading: dict.fromkeys(drawn, value) for heading, value in checked.items()}
    return [list(table), *([cells.get(ids, "") for cells in table.values()] for ids in drawn)]


def _notes_in(earlier: Texts, known: list[str]) -> Texts:
    """The columns that people added to an earlier sample, less the tabs that `sheet` will put back."""
    keys = set(map(header_key, known))
    return {
        heading: {ids: text.removeprefix("\t") for ids, text in texts.items()}
        for heading, texts in earlier.items()
        if header_key(heading) not in keys
    }


def _write(out: Path, lines: list[list[str]], encoding: str | None, folder: Path) -> str | dict[str, str]:
    """Gives the file's entry in `rows.join`. It is in the rows' encoding, unless that lacks one of its letters."""
    name = os.path.relpath(out, folder)
    try:
        write_file(out, sheet(lines, encoding))
    except UnicodeEncodeError:
        write_file(out, sheet(lines))
        return {"path": name, "encoding": "utf-8"}
    return name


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
    if rows.loaded.reader.is_harness:
        message = f"the labels in {rows.loaded.path.name} are its own scorer's, and people's cannot be written into it"
        fix = "to have people check that scorer, name it in `dataset.judge` and draw again; only their checks then pass"
        raise Refusal(Problem("missing-key", message, fix=fix))
    if mapping.columns.outcome:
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
