from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.problems import NotAuthentic, Refusal, refusing_bad_paths


class Format(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"
    junit = "junit"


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
    verbose: options.Verbose = False,
) -> None:
    """Validate and judge a bundle. Needs no key, and writes nothing but --changes."""
    if archive and not trust:
        raise typer.BadParameter("--archive needs --trust")
    with exits.outcome(printed == Format.json):
        # Each format loads only its own wording, as a small check is nearly all start-up.
        from releaserecord.bundle.parsing.load import read
        from releaserecord.workflows.changes import check_with_changes
        from releaserecord.workflows.check import count_and_judge

        with _reporting_a_stop(printed), refusing_bad_paths():
            document = read(bundle, settings or ())
            if changes:
                found, assessment = check_with_changes(document, trust, archive, changes)
                output.line(f"The ids that were fixed, broken or lost are in {changes}.", err=True)
            else:
                found, assessment = count_and_judge(document, trust, archive)
        if printed == Format.json:
            output.as_json(assessment.to_json())
        elif printed == Format.markdown:
            from releaserecord.report.terminal.markdown import markdown

            output.verbatim(markdown(assessment, found.sources, found.standards))
        elif printed == Format.junit:
            from releaserecord.report.terminal.junit import junit

            output.verbatim(junit(assessment, found.sources, found.standards))
        else:
            from releaserecord.cli import next_command, report

            then = []
            if assessment.verdict == "pass":
                then = next_command.after_a_passing_check(bundle, settings or (), trust, archive)
            report.show(assessment, found.sources, found.standards, verbose=verbose, then=then)
        raise exits.exit_for(assessment.verdict == "pass")


@contextmanager
def _reporting_a_stop(printed: Format) -> Iterator[None]:
    """A CI shows the report and not the messages, so the report too says why nothing was judged."""
    try:
        yield
    except (Refusal, NotAuthentic) as error:
        if printed == Format.junit:
            from releaserecord.report.terminal.junit import stopped_junit

            output.verbatim(stopped_junit(error))
        elif printed == Format.markdown and isinstance(error, Refusal):
            from releaserecord.report.terminal.markdown import refusal_markdown

            output.verbatim(refusal_markdown(error))
        raise
