from pathlib import Path
from typing import Annotated, Any

import typer

from releaserecord.cli import options, output
from releaserecord.cli.options import Format


def verify(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="A record's or handoff's folder, or its PDF or HTML.")],
    trust: options.Trust,
    system: Annotated[str | None, typer.Option(metavar="NAME", help="The system being deployed.")] = None,
    release: Annotated[str | None, typer.Option(metavar="VERSION", help="The version being deployed.")] = None,
    artifact: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A file being deployed. Repeatable.")
    ] = None,
    evidence: Annotated[Path | None, typer.Option(metavar="BUNDLE", help="Hash and count its rows again.")] = None,
    printed: options.Output = Format.text,
) -> None:
    """Check the signatures, recompute the figures, and say whether the release is cleared."""
    with output.outcome(printed == Format.json):
        from releaserecord.workflows.verify import verify as job

        found = job(path, trust, system=system, release=release, artifact=artifact or (), evidence=evidence)
        (output.as_json if printed == Format.json else _show)(found.to_json())
        raise output.exit_for(found.cleared or found.record is None)


def _show(found: dict[str, Any]) -> None:
    signatures, figures = found["signatures"], found["recomputation"]
    heading = "AUTHENTIC HANDOFF" if figures is None else "CLEARED" if found["cleared"] else "NOT CLEARED"
    output.line(f"{heading}  {found['system']} {found['version']}", "yellow" if heading == "NOT CLEARED" else "green")
    when = " (timestamped)" * signatures["timestamped"]
    lines = [(found["kind"].capitalize(), found["id"])]
    lines.append(("Signatures", f"valid; issued by {signatures['issuer']['name']} at {signatures['issued_at']}{when}"))
    for item in signatures["sign_offs"]:
        comment = f": {item['comment']}" if item["comment"] else ""
        lines.append(("", f"{item['role']}: {item['decision']}, by {item['name']} at {item['signed_at']}{comment}"))
    if figures is None:
        lines.append(("Clearance", "none: a handoff clears nothing"))
    else:
        stored, fresh = figures["stored"], figures["recomputed"]
        same = f"every figure matches; the verdict is {fresh['verdict']}"
        both = "{verdict} under methods {methods}".format
        changed = f"{both(**stored)} as issued, {both(**fresh)} today; the worse decides"
        lines += [("Recomputation", same if stored == fresh else changed), ("Clearance", found["clearance"]["reason"])]
    for title, key in (("Checked", "checked"), ("Not checked", "not_checked")):
        lines += [("" if index else title, item) for index, item in enumerate(found[key])]
    for title, words in lines:
        output.line(f"  {title:<15}{words}")
