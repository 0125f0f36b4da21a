"""The `signing-page` command."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import exits, output

_USUAL_PORT = 8417
"""Always the same, as the trust file lists the page's port too."""


def signing_page(
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The page to write, such as sign.html.")] = None,
    serve: Annotated[bool, typer.Option("--serve", help="Serve it to this computer only, to try it.")] = False,
    port: Annotated[
        int | None,
        typer.Option("--port", metavar="PORT", min=0, max=65535, help=f"For --serve. By default, {_USUAL_PORT}."),
    ] = None,
) -> None:
    """Write the web page on which approvers sign with a passkey."""
    if port is not None and not serve:
        raise typer.BadParameter("--port goes with --serve")
    if out is None and not serve:
        raise typer.BadParameter("give --out sign.html to write the page, or --serve to try it")
    with exits.outcome():
        if out is not None:
            _write(out)
        if serve:
            _serve(_USUAL_PORT if port is None else port)


def _write(out: Path) -> None:
    from releaserecord.workflows.signing_page import write_signing_page

    write_signing_page(out)
    output.line(f"Wrote {out}. Put it on an HTTPS host where the releasing team can publish nothing.")
    output.line("Then list that host in the trust file, as in:")
    output.line("  signing_page: [https://sign.example.com]")


def _serve(port: int) -> None:
    from releaserecord.workflows.signing_page import local_server

    with local_server(port) as server, suppress(KeyboardInterrupt):
        origin = f"http://localhost:{server.server_port}"
        output.line(f"Serving the signing page at {origin}, to this computer only. Ctrl-C stops it.")
        output.line("To try it, add this line to a trust file that clears no real release:")
        output.line(f"  signing_page: [{origin}]")
        server.serve_forever()
