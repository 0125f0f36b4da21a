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
        float | None, typer.Option(parser=options.share, metavar="SHARE", help="Certify this risk instead: 2%.")
    ] = None,
    cheapest: Annotated[
        bool, typer.Option("--cheapest", help="Pick the least cost instead, with no guarantee.")
    ] = False,
    evaluation: options.Evaluation = None,
    settings: options.Set = None,
    printed: options.Output = Format.text,
) -> None:
    """Certify a threshold or cutoff against the bundle's gates, on development rows, and print the lines to paste."""
    if cheapest and risk:
        raise typer.BadParameter("give --risk or --cheapest, and not both")
    with outcome(printed == Format.json):
        from releaserecord.bundle.parsing.load import read
        from releaserecord.workflows.threshold import threshold as pick

        picked = pick(read(bundle, settings or ()), rows, risk=risk, cheapest=cheapest, evaluation=evaluation)
        if printed == Format.json:
            output.as_json(picked.to_json())
        else:
            _show(picked.report(dataset=rows.name.partition(".")[0]))
        raise exit_for(picked.is_chosen)


def _show(report: "ThresholdReport") -> None:
    output.table(report.columns, report.rows, left=2)
    output.line()
    output.paragraphs(report.notes)
    if report.to_paste:
        output.line()
    for text in report.to_paste:
        output.line(f"    {text}")
