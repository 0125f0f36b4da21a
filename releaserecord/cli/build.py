from pathlib import Path

import typer

from releaserecord.bundle import DEFAULT_RECORD
from releaserecord.cli import exits, options


def build(
    bundle: options.Bundle,
    key: options.Key,
    out: options.Out = Path(DEFAULT_RECORD),
    settings: options.Set = None,
    archive: options.Archive = None,
    trust: options.MaybeTrust = None,
    timestamp_url: options.TimestampUrl = None,
    verbose: options.Verbose = False,
) -> None:
    """Write the signed record, whatever its verdict."""
    if archive and not trust:
        raise typer.BadParameter("--archive needs --trust")
    with exits.outcome():
        from releaserecord.cli import next_command, report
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
        has_passed = built.verdict == "pass"
        then = [f"Wrote {out / 'record.pdf'} and record.html, signed.", f"Record {built.id}"]
        history = built.assessment.bundle.history
        if history and history.needs_a_review:
            then.append("Next: build a review on new cases, and archive it. Until then no sign-off clears this record.")
        elif built.assessment.bundle.review_of:
            then += next_command.after_a_review(out, has_passed, built.roles, trust, archive)
        else:
            then += next_command.after_a_build(out, has_passed, built.roles, key, trust, archive)
        report.show(built.assessment, built.evidence, built.standards, verbose=verbose, roles=built.roles, then=then)
        raise exits.exit_for(has_passed)
