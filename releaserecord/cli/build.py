from pathlib import Path

import typer

from releaserecord.bundle import DEFAULT_RECORD
from releaserecord.cli import exits, options, output


def build(
    bundle: options.Bundle,
    key: options.Key,
    out: options.Out = Path(DEFAULT_RECORD),
    settings: options.Set = None,
    archive: options.Archive = None,
    trust: options.MaybeTrust = None,
    timestamp_url: options.TimestampUrl = None,
) -> None:
    """Write the signed record, whatever its verdict."""
    if archive and not trust:
        raise typer.BadParameter("--archive needs --trust")
    with exits.outcome():
        from releaserecord.cli import report
        from releaserecord.workflows.build import build as job

        built = job(
            bundle,
            key,
            out,
            set=settings or (),
            passphrase=options.passphrase,
            trust=trust,
            archive=archive,
            timestamp_url=timestamp_url,
        )
        report.show(built.assessment, built.evidence, built.standards)
        output.line()
        output.line(f"Wrote {out / 'record.pdf'} and record.html, signed.")
        output.line(f"Record {built.id}")
        raise exits.exit_for(built.verdict == "pass")
