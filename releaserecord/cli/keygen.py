"""The `keygen` command."""

import getpass
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import exits, output


def _new_passphrase() -> str:
    secret = os.environ.get("RELEASERECORD_PASSPHRASE")
    if secret:
        return secret
    if not sys.stdin.isatty():
        raise typer.BadParameter("set RELEASERECORD_PASSPHRASE, or pass --no-passphrase")
    secret = getpass.getpass("New passphrase: ")
    if not secret or secret != getpass.getpass("Again: "):
        raise typer.BadParameter("the passphrases are empty or differ; for none, pass --no-passphrase")
    return secret


def keygen(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="Writes PATH.pem and PATH.crt.")],
    name: Annotated[str, typer.Option("--name", metavar="NAME", help="The signer's name, as records will show it.")],
    no_passphrase: Annotated[bool, typer.Option("--no-passphrase", help="Leave the key unencrypted.")] = False,
) -> None:
    """Make a signing key, and a certificate to hand out."""
    with exits.outcome():
        from releaserecord.workflows.keygen import keygen as job

        written = job(path, name, lambda: None if no_passphrase else _new_passphrase())
        output.line(f"Wrote {written.key}, to keep secret, and {written.certificate}, to hand to those who verify.")
