from enum import StrEnum
from typing import Annotated

import typer

from releaserecord.cli import options, output


class Format(StrEnum):
    text = "text"
    json = "json"
    markdown = "markdown"


def check(
    bundle: options.Bundle,
    printed: Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")] = Format.text,
    trust: options.MaybeTrust = None,
) -> None:
    """Validate and judge a bundle. Needs no key, and writes nothing."""
    with output.outcome(printed == Format.json):
        from releaserecord.cli import report
        from releaserecord.problems import Refusal
        from releaserecord.render.summary import summarise
        from releaserecord.workflows.check import judge
        from releaserecord.workflows.counting import count

        try:
            assessment = judge(counted := count(bundle, trust))
        except Refusal as refusal:
            if printed == Format.markdown:
                output.verbatim(report.refusal_markdown(refusal))
            raise
        if printed == Format.json:
            output.as_json(assessment.to_json())
        elif printed == Format.markdown:
            output.verbatim(report.markdown(assessment, summarise(assessment, counted.evidence)))
        else:
            report.show(assessment, summarise(assessment, counted.evidence))
        raise output.exit_for(assessment.verdict == "pass")
