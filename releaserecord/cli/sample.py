import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.problems import quoted

if TYPE_CHECKING:
    from releaserecord.workflows.sample import Sample

_MOST_CLASSES = 20
_TO_FILL_IN = {
    "audit": "right or wrong, without seeing the judge's verdict. A row that is left empty counts as wrong",
    "outcome": "right or wrong",
    "label": "the true class or answer",
}


def sample(
    bundle: options.Bundle,
    size: Annotated[int | None, typer.Option(min=1, metavar="N", help="Draw this many rows afresh.")] = None,
    more: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Add this many to those drawn, keeping their labels.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The CSV file to create. By default, one beside the bundle.")
    ] = None,
    evaluation: options.Evaluation = None,
) -> None:
    """Draw rows at random for people to label, and print the lines to paste."""
    asked_for = size or more
    if asked_for is None or (size and more):
        raise typer.BadParameter("give either `--size` for a new draw, or `--more` to add to one")
    with exits.outcome():
        from releaserecord.workflows.sample import sample as job

        drawn = job(bundle, asked_for, out, evaluation, adding=more is not None)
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
    notes.append(f"Have people fill in `{drawn.columns[drawn.role]}` with {_to_fill_in(drawn)}. Keep every row.")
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


def _to_fill_in(drawn: "Sample") -> str:
    quality = drawn.quality
    if drawn.role == "audit" and drawn.classes:
        return "the true class, without seeing the judge's or the system's"
    if quality is None:
        return _TO_FILL_IN[drawn.role]
    if quality.measure.of:
        return "the true value, as a number, without seeing the prediction"
    least, greatest = (f"{end:.15g}" for end in quality.measure.range or ())
    scale = f"their own “{quality.name}”: a number from {least} to {greatest}, where {quality.better} is better"
    unseen = ", without seeing the judge's" if drawn.role == "audit" else ""
    return f"{scale}{unseen}. An answer that is left empty counts as the worst"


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
