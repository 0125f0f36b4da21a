from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from releaserecord.cli import exits, options, output
from releaserecord.cli.options import Format

if TYPE_CHECKING:
    from releaserecord.archive.index import ArchivedRecord
    from releaserecord.signing.sign_off import SignOff
    from releaserecord.verification.documents import Verified, VerifiedRecord
    from releaserecord.workflows.verification import Verification

_MOST_REVISED = 12
_ID_SHOWN = 12


def verify(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A record's or handoff's folder, or its PDF or HTML.")],
    trust: options.Trust,
    system: Annotated[str | None, typer.Option(metavar="NAME", help="The system being deployed.")] = None,
    release: Annotated[str | None, typer.Option(metavar="VERSION", help="The version being deployed.")] = None,
    artifact: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="A file or folder being deployed, or sha256:DIGEST. Repeatable."),
    ] = None,
    evidence: Annotated[Path | None, typer.Option(metavar="BUNDLE", help="Hash and count its rows again.")] = None,
    settings: options.SetInEvidence = None,
    archive: options.Archive = None,
    no_archive: Annotated[
        bool, typer.Option("--no-archive", help="You have only the file: do not ask the trust file's archive.")
    ] = False,
    as_of: options.AsOf = None,
    printed: options.Output = Format.text,
) -> None:
    """Check the signatures, recompute the figures, and say whether the release is cleared."""
    with exits.outcome(printed == Format.json):
        from releaserecord.workflows.verify import verify as job

        found = job(
            path,
            trust,
            system=system,
            release=release,
            artifact=artifact or (),
            evidence=evidence,
            set=settings or (),
            archive=archive,
            no_archive=no_archive,
            as_of=as_of,
        )
        if printed == Format.json:
            output.as_json(found.to_json())
        else:
            _show(found)
        raise exits.exit_for(not found.stops_the_release)


def _show(found: "Verification") -> None:
    from releaserecord.report.words.clearance import clearance_text, ending_text
    from releaserecord.report.words.standards import shortfall_text

    document = found.document
    _show_heading(found)
    output.section("As of", [str(basis) for basis in (found.as_of, found.stand_in) if basis])
    output.section(document.kind.capitalize(), [document.id])
    output.section("Signatures", [_issuer_line(document), *_sign_off_lines(found)])
    if found.record:
        output.section("Recomputation", _recomputation_lines(found.record))
        shortfalls = [shortfall_text(shortfall) for shortfall in found.record.facts.shortfalls]
        output.section("Clearance", [clearance_text(found.record.clearance), *shortfalls])
    elif found.handed_off and not found.handed_off.cleared:
        details = found.handed_off.details
        reason = clearance_text(details) if details else found.handed_off.reason
        output.section("Clearance", [f"its record is not cleared: {reason}"])
    else:
        tense = "was" if found.as_of else "is"
        output.section("Clearance", [f"its record {tense} cleared; a {document.kind} itself clears nothing"])
    if found.ends:
        output.section("Warning", [ending_text(found.ends.last_day, found.ends.clearance)])
    if found.review_of:
        releases = ", ".join(release[:_ID_SHOWN] for release in found.review_of)
        output.section("Review", [f"of the record {releases}. Verify that one to learn if the release is cleared"])
    elif found.record:
        output.section("Reviews", _review_lines(found.record))
    if found.archived and not found.review_of:
        output.section("Deployment", _deployment_lines(found.archived, found.as_of is not None))
    output.section("Checked", found.checked)
    output.section("Not checked", found.not_checked)


def _show_heading(found: "Verification") -> None:
    subject = found.document.content.subject
    release = f"{subject.system} {subject.version}"
    if found.as_of:
        release += f", as of {found.as_of.day}"
    kind = "REVIEW, " if found.review_of else ""
    if found.record is None and found.stops_the_release:
        output.line(f"AUTHENTIC {found.document.kind.upper()}, NOT CLEARED  {release}", "yellow")
    elif found.record is None:
        output.line(f"AUTHENTIC {found.document.kind.upper()}  {release}", "green")
    elif found.record.clearance.status == "risk-accepted" and found.cleared:
        output.line(f"{kind}CLEARED  {release}, on an accepted risk", "yellow")
    elif found.cleared:
        output.line(f"{kind}CLEARED  {release}", "green")
    else:
        output.line(f"{kind}NOT CLEARED  {release}", "yellow")


def _issuer_line(document: "Verified") -> str:
    words = f"valid; issued by {document.content.issuer.name} at {document.content.issued_at}"
    if document.timestamped:
        return f"{words} (timestamped)"
    return words


def _sign_off_lines(found: "Verification") -> list[str]:
    lines = []
    for sign_off in found.document.sign_offs:
        collector = found.document.collectors.get(sign_off.evidence)
        lines.append(_sign_off_line(sign_off, f"collected by {collector}" if collector else None))
    if found.record:
        for waiting in found.record.uncollected:
            standing = f"cannot be collected: {waiting.objection}" if waiting.objection else "awaits collect"
            lines.append(_sign_off_line(waiting.sign_off, standing))
    return lines


def _sign_off_line(sign_off: "SignOff", standing: str | None) -> str:
    words = f"{sign_off.role}: {sign_off.decision}, by {sign_off.name} at {sign_off.signed_at}"
    if sign_off.origin:
        words += f", with a passkey at {sign_off.origin}"
    if sign_off.until:
        words += f", until {sign_off.until}"
    if standing:
        words += f" ({standing})"
    if sign_off.comment:
        return f"{words}: {sign_off.comment}"
    return words


def _review_lines(record: "VerifiedRecord") -> list[str]:
    """What the clearance has not already said."""
    from releaserecord.report.words.reviews import uncounted_text

    reviews, told = record.facts.archive.reviews, record.clearance.uncounted
    lines = []
    if reviews.uncounted and not told:
        lines.append(uncounted_text(reviews.uncounted.entry, reviews.uncounted.flaw))
    if reviews.unproven and reviews.uncounted and reviews.unproven != reviews.uncounted.entry:
        lines.append(uncounted_text(reviews.unproven, "unproven"))
    if record.review_due and not record.clearance.review_due:
        lines.append(f"the next is due by {record.review_due}")
    return lines


def _deployment_lines(archived: "ArchivedRecord", is_earlier: bool) -> list[str]:
    from releaserecord.report.words.clearance import STILL_LIVE
    from releaserecord.signing.signature import name_of

    lines = []
    live = "live at the end of that day," if is_earlier else "live"
    deployment = archived.deployment
    if deployment is None:
        lines.append("not live: the archive notes no deployment of it")
    elif deployment.end is None:
        event = deployment.start
        by = name_of(event.unseal().signature.certificate)
        lines.append(f"{live} since {event.claim.added_at} (entry {event.number}), noted by {by}")
    else:
        lines.append(f"not live: {archived.state} at {deployment.end.claim.added_at} (entry {deployment.end.number})")
    if archived.superseded_by:
        lines.append(f"superseded by {archived.superseded_by.claim.version} (entry {archived.superseded_by.number})")
    if archived.live and archived.withdrawal and not is_earlier:
        lines.append(f"withdrawn, but {STILL_LIVE}")
    return lines


def _recomputation_lines(record: "VerifiedRecord") -> list[str]:
    from releaserecord.problems import dotted

    issued, today = record.content, record.assessment
    if not record.revised:
        return [f"every figure matches; the verdict is {today.verdict}"]
    lines = [
        f"{issued.verdict} under methods {issued.methods} as issued, "
        f"{today.verdict} under methods {today.methods} today; the worse decides",
        "every figure matches, but for these, whose method has changed:",
    ]
    for figure in record.revised[:_MOST_REVISED]:
        lines.append(f"  {dotted(figure.place)} was {figure.stored!s:.40}, and is {figure.fresh!s:.40} today")
    if len(record.revised) > _MOST_REVISED:
        lines.append(f"  and {len(record.revised) - _MOST_REVISED:,} more, which `--format json` lists")
    return lines
