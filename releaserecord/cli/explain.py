import textwrap
from typing import Annotated

import typer

from releaserecord.cli import output
from releaserecord.problems import catalogue, suggest


def explain(
    code: Annotated[str | None, typer.Argument(metavar="CODE", help="As in error[CODE]. Omit to list all.")] = None,
) -> None:
    """Give the rule behind a refusal, with a corrected example."""
    if code is None:
        output.table(("Code", "Rule"), [(name, entry.rule) for name, entry in catalogue().items()], left=2)
        return
    if (entry := catalogue().get(code.lower())) is None:
        raise typer.BadParameter(f"there is no code `{code}`; {suggest(code, catalogue())}")
    output.line(code.lower(), output.BOLD)
    output.paragraphs([f"Why: {entry.rule}.", f"Fix: {entry.help}."])
    output.verbatim("\nFor example:\n\n" + textwrap.indent(entry.example.strip(), "    "))
