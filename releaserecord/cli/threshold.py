from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import options, output
from releaserecord.cli.exits import exit_for, outcome
from releaserecord.cli.options import Format

if TYPE_CHECKING:
    from releaserecord.report.words.threshold import ThresholdReport


def threshold(
    bundle: options.Bundle,
    rows: Annotated[Path, typer.Option(metavar="FILE", help="Development rows, read as the bundle's own are.")],
    risk: Annotated[
        float | None, typer.Option(parser=options.share, metavar="SHARE", help="The risk to certify: 2%.")
    ] = None,
    cheapest: Annotated[
        bool, typer.Option("--cheapest", help="Pick the least cost instead, with no guarantee.")
    ] = False,
    evaluation: options.Evaluation = None,
    printed: options.Output = Format.text,
) -> None:
    """Pick a threshold or cutoff on development rows, and print the lines to paste."""
    if (cheapest and risk) or not (cheapest or risk):
        raise typer.BadParameter("give either --risk or --cheapest")
    with outcome(printed == Format.json):
        from releaserecord.report.words.threshold import threshold_report
        from releaserecord.workflows.threshold import pick

        picked = pick(bundle, rows, risk, evaluation)
        if printed == Format.json:
            output.as_json(picked.to_json())
        else:
            _show(threshold_report(picked, dataset=rows.name.partition(".")[0]))
        raise exit_for(picked.choice.chosen is not None)


def _show(report: "ThresholdReport") -> None:
    output.table(report.columns, report.rows, left=2)
    output.line()
    output.paragraphs(report.notes)
    if report.to_paste:
        output.line()
    for text in report.to_paste:
        output.line(f"    {text}")
