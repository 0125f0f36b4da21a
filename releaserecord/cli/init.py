import os
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import output
from releaserecord.cli.exits import outcome


def init(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The bundle to create.")] = Path("bundle.yaml"),
    rows: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="A results table, a harness's log or a queue log.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Its encoding, if not UTF-8.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Its sheet, for xlsx.")] = None,
) -> None:
    """Write a commented bundle to fill in."""
    if os.path.isdir(path):
        path = path / "bundle.yaml"
    elif path.suffix.lower() not in ("", ".yaml", ".yml"):
        raise typer.BadParameter(f"PATH is the YAML bundle to create; to read results, write --from {path}")
    with outcome():
        from releaserecord.workflows.init import init as write_starter

        proposal = write_starter(path, rows, encoding, sheet)
        if rows:
            read = f"Read {proposal.rows:,} rows of {rows.name} as {proposal.reader.name}"
            if proposal.log_columns:
                output.line(f"{read}; they look like a queue log, so they are under `queue.log`.")
                output.line("The evaluation's `rows` are left as a TODO: they need a file of results.")
            else:
                output.line(f"{read}; they look like `{proposal.kind.name}`.")
        output.line(f"Wrote {path}. Check what it proposes and replace each TODO, then run:")
        output.line(f"  releaserecord check {path}")
        output.line('  releaserecord keygen ci --name "Release pipeline"')
        output.line(f"  releaserecord build {path} --key ci.pem --out record")
