import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output

if TYPE_CHECKING:
    from releaserecord.workflows.sample import Sample

_TO_FILL_IN = {
    "audit": "right or wrong, without seeing the judge's verdict. A row that is left empty counts as wrong",
    "outcome": "right or wrong",
    "label": "the true class or answer",
}


def sample(
    bundle: options.Bundle,
    size: Annotated[int, typer.Option(min=1, metavar="N", help="How many rows to draw.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The CSV file to create.")],
    evaluation: options.Evaluation = None,
) -> None:
    """Draw rows at random for people to label, and print the lines to paste."""
    with exits.outcome():
        from releaserecord.workflows.sample import sample as job

        drawn = job(bundle, size, out, evaluation)
        output.paragraphs(_notes(drawn, size, out))
        output.line()
        for text in _to_paste(drawn):
            output.line(f"    {text}")


def _notes(drawn: "Sample", asked_for: int, out: Path) -> list[str]:
    notes = [f"Drew {drawn.size:,} of the {'answers' if drawn.role == 'audit' else 'requests'} into {out}."]
    if drawn.size < asked_for:
        notes.append("That is all of them.")
    notes.append(f"Have people fill in `{drawn.columns[drawn.role]}` with {_TO_FILL_IN[drawn.role]}. Keep every row.")
    for earlier in drawn.replaces:
        notes.append(
            f"This takes the place of {earlier}. If that was drawn from these very rows, copy its labels over."
        )
    if drawn.own_outcome:
        notes.append(
            f"The rows have a column `{drawn.own_outcome}` already, so copy the labels into that, and add "
            f"`{drawn.columns['sampled']}` beside it. If a model filled it in, name it in `dataset.judge` and redraw."
        )
    notes.append(f"Then add these to the evaluation `{drawn.evaluation}`, beside the keys that it has:")
    return notes


def _to_paste(drawn: "Sample") -> list[str]:
    lines = []
    if drawn.own_outcome is None:
        lines += ["rows:", f"  join: {_quoted(drawn.join)}", "  columns:"]
        lines += [f"    {role}: {_quoted(column)}" for role, column in drawn.columns.items()]
    if drawn.role != "audit":
        lines += ["dataset:", "  label_sample: Drawn at random by `releaserecord sample`."]
    return lines


def _quoted(value: str | list[str]) -> str:
    """JSON is YAML too, whatever a name holds."""
    return json.dumps(value, ensure_ascii=False)
