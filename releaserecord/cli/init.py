from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import output


def init(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The bundle to create.")] = Path("bundle.yaml"),
    rows: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="A results table or a harness's log.")
    ] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Its encoding, if not UTF-8.")] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Its sheet, for xlsx.")] = None,
) -> None:
    """Write a commented bundle to fill in."""
    if path.suffix.lower() not in ("", ".yaml", ".yml") and not path.is_dir():
        raise typer.BadParameter(f"PATH is the YAML bundle to create; to read results, write --from {path}")
    with output.outcome():
        from releaserecord.workflows.init import init as job

        path = path / "bundle.yaml" if path.is_dir() else path
        found = job(path, rows, encoding, sheet)
        if rows:
            output.line(f"Read {found.rows:,} rows of {rows.name} as {found.format}; they look like `{found.kind}`.")
        output.line(f"Wrote {path}. Check what it proposes and replace each TODO, then run:")
        output.line(f"  releaserecord check {path}")
        output.line('  releaserecord keygen ci --name "Release pipeline"')
        output.line(f"  releaserecord build {path} --key ci.pem --out record")
