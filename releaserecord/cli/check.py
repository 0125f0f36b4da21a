from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.problems import Refusal


class Format(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


def check(
    bundle: options.Bundle,
    printed: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")] = Format.text,
    settings: options.Set = None,
    trust: options.MaybeTrust = None,
    archive: options.Archive = None,
    changes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the ids fixed, broken or lost since the baseline, as CSV."),
    ] = None,
) -> None:
    """Validate and judge a bundle. Needs no key, and writes nothing but --changes."""
    if archive and not trust:
        raise typer.BadParameter("--archive needs --trust")
    with exits.outcome(printed == Format.json):
        # Each format loads only its own wording, as a small check is nearly all start-up.
        from releaserecord.bundle.parsing.load import read
        from releaserecord.workflows.changes import check_with_changes
        from releaserecord.workflows.check import count_and_judge

        try:
            document = read(bundle, settings or ())
            if changes:
                found, assessment = check_with_changes(document, trust, archive, changes)
                output.line(f"The ids that were fixed, broken or lost are in {changes}.", err=True)
            else:
                found, assessment = count_and_judge(document, trust, archive)
        except Refusal as refusal:
            if printed == Format.markdown:
                from releaserecord.report.terminal.markdown import refusal_markdown

                output.verbatim(refusal_markdown(refusal))
            raise
        if printed == Format.json:
            output.as_json(assessment.to_json())
        elif printed == Format.markdown:
            from releaserecord.report.terminal.markdown import markdown

            output.verbatim(markdown(assessment, found.sources, found.standards))
        else:
            from releaserecord.cli import report

            report.show(assessment, found.sources, found.standards)
        raise exits.exit_for(assessment.verdict == "pass")
