import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.problems import quoted

if TYPE_CHECKING:
    from releaserecord.workflows.sample import Sample

_MOST_CLASSES = 20
_MOST_COLUMNS = 20


def sample(
    bundle: options.Bundle,
    size: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draw this many rows afresh.")] = None,
    more: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Add this many to those drawn, keeping their labels.")
    ] = None,
    show: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMNS", help="Columns to put beside each id, as in question,answer. Repeatable."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The CSV file to create. By default, one beside the bundle.")
    ] = None,
    evaluation: options.Evaluation = None,
    settings: options.Set = None,
) -> None:
    """Draw rows at random for people to label, and print the lines to paste."""
    asked_for = size or more
    if asked_for is None or (size and more):
        raise typer.BadParameter("give either `--size` for a new draw, or `--more` to add to one")
    with exits.outcome():
        from releaserecord.bundle.parsing.load import read
        from releaserecord.workflows.sample import sample as job

        drawn = job(read(bundle, settings or ()), asked_for, out, evaluation, adding=more is not None, show=show or ())
        output.paragraphs(_notes(drawn, asked_for))
        output.line()
        for text in _to_paste(drawn):
            output.line(f"    {text}")


def _notes(drawn: "Sample", asked_for: int) -> list[str]:
    what = "answers" if drawn.role == "audit" and not drawn.classes else "requests"
    notes = [f"Drew {drawn.size:,} of the {what} into {drawn.path}."]
    if drawn.size < asked_for:
        notes.append("That is all of them.")
    if drawn.kept:
        notes.append(f"They follow the {drawn.kept:,} that were drawn before, which keep their labels.")
    notes += [_on_what_is_shown(drawn), f"{_task(drawn)} Keep every row."]
    if drawn.classes:
        notes.append(f"The classes are {quoted(drawn.classes, _MOST_CLASSES)}.")
    for earlier in drawn.replaces:
        notes.append(f"This takes the place of {earlier}.")
    if drawn.replaces and not drawn.kept:
        notes.append("To keep the labels of a draw from these very rows, use `--more` in place of `--size`.")
    if drawn.own_outcome:
        notes.append(
            f"The rows have a column `{drawn.own_outcome}` already, so copy the labels into that, and add "
            f"`{drawn.columns['sampled']}` beside it. If a model filled it in, name it in `dataset.judge` and redraw."
        )
    notes.append(f"Then set these keys in the evaluation `{drawn.evaluation}`, and leave its others as they are:")
    return notes


def _on_what_is_shown(drawn: "Sample") -> str:
    if drawn.shown:
        return f"Beside each id it shows {quoted(drawn.shown, _MOST_COLUMNS)}."
    if not drawn.offered:
        return (
            "It has only ids, as the rows have no column to show. To put each request's text beside its id, add a "
            "file with that text to `rows.join`, and draw again with `--show`."
        )
    return (
        "It has only ids. To put the question and the answer beside them, run this again with `--show` and their "
        f"columns, which draws the same rows into a new file. It can show {quoted(drawn.offered, _MOST_COLUMNS)}."
    )


def _task(drawn: "Sample") -> str:
    question, answer = _to_decide(drawn)
    return f"For each row, people decide {question}. Have them fill in `{drawn.columns[drawn.role]}` with {answer}."


def _to_decide(drawn: "Sample") -> tuple[str, str]:
    """What people decide, and what they write."""
    quality, is_audit = drawn.quality, drawn.role == "audit"
    if drawn.classes:
        whose = "the judge's or the system's" if is_audit else "the system's"
        return "which class the request really belongs to", f"that class, without seeing {whose}"
    if quality and quality.measure.of:
        return "what the true value is", "that value, as a number, without seeing the prediction"
    if quality:
        least, greatest = (f"{end:.15g}" for end in quality.measure.range or ())
        scale = f"their own “{quality.name}”: a number from {least} to {greatest}, where {quality.better} is better"
        unseen = ", without seeing the judge's" if is_audit else ""
        return "how good the system's answer is", f"{scale}{unseen}. An answer that is left empty counts as the worst"
    if drawn.role == "label":
        return "what the true answer is", "that answer, which is then compared with the system's"
    unseen = ", without seeing the judge's verdict. A row that is left empty counts as wrong" if is_audit else ""
    return "whether the system's answer is right", f"`right` or `wrong`{unseen}"


def _to_paste(drawn: "Sample") -> list[str]:
    if drawn.own_outcome is None:
        roles = dict(drawn.columns)
        of_quality = roles.pop("quality", None)
        lines = ["rows:", f"  join: {_quoted(drawn.join)}", "  columns:"]
        lines += [f"    {role}: {_quoted(column)}" for role, column in roles.items()]
        if drawn.quality and of_quality:
            lines += ["measures:", f"  {_quoted(drawn.quality.name)}:", f"    column: {_quoted(of_quality)}"]
    else:
        lines = ["rows:", "  columns:", f"    sampled: {_quoted(drawn.columns['sampled'])}"]
    if drawn.role != "audit":
        lines += ["dataset:", "  label_sample: Drawn at random by `releaserecord sample`."]
    return lines


def _quoted(value: object) -> str:
    """JSON is YAML too, whatever a name holds."""
    return json.dumps(value, ensure_ascii=False)
