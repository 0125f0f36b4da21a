from typing import Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.cli.options import Format


def size(
    limit: Annotated[float, typer.Option(parser=options.share, metavar="SHARE", help="The gate's limit: 5%.")],
    expect: Annotated[
        float,
        typer.Option(
            parser=options.any_share, metavar="SHARE", help="The rate you expect: 3%. Above the limit, that is a floor."
        ),
    ],
    printed: options.Output = Format.text,
) -> None:
    """Say how many cases give a gate an 80% chance of passing."""
    if expect == limit:
        raise typer.BadParameter("no test can show a limit that the rate only equals: leave room between the two")
    with exits.outcome(printed == Format.json):
        from releaserecord.report.words import digits
        from releaserecord.stats.sample_size import POWER, size_to_pass

        if expect < limit:
            rule, cases = "at most", size_to_pass(expect, limit)
        else:
            rule, cases = "at least", size_to_pass(1 - expect, 1 - limit)
        if cases is None:
            raise typer.BadParameter("it would take about a billion cases or more: leave more room between the two")
        if printed == Format.json:
            output.as_json({"size": cases, "power": POWER})
            return
        answer = (
            f"A test of {cases:,} or more has at least an {POWER:.0%} chance of showing a rate of {rule} "
            f"{digits.share(limit)}, if the true rate is {digits.share(expect)}."
        )
        counted = (
            "Count independent, labelled cases in the rate's denominator: answers for risk, real cases for recall. "
            "A gate on each slice needs as many in each."
        )
        output.paragraphs([answer, counted])
