"""Options that several commands share."""

import getpass
import os
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.bundle import DEFAULT_BUNDLE


class Format(StrEnum):
    text = "text"
    json = "json"


def _web_address(url: str | None) -> str | None:
    if url and not url.lower().startswith(("http://", "https://")):
        raise typer.BadParameter("it must start with http:// or https://")
    return url


def any_share(given: str) -> float:
    """A share from 0% to 100%. Raises `typer.BadParameter`."""
    from releaserecord.bundle.parsing import scalars

    try:
        return scalars.share(given)
    except ValueError:
        raise typer.BadParameter("write a share such as 2% or 0.02") from None


def share(given: str) -> float:
    """A share that a test could show. Raises `typer.BadParameter`."""
    value = any_share(given)
    if not 0 < value < 1:
        raise typer.BadParameter("no test can show 0% or 100%: write a share between them, such as 2% or 0.02")
    return value


_TRUST = typer.Option(envvar="RELEASERECORD_TRUST", metavar="FILE", help="Whose signatures count: a PEM or YAML file.")
Bundle = Annotated[
    Path,
    typer.Argument(
        metavar="BUNDLE",
        default_factory=lambda: DEFAULT_BUNDLE,
        show_default=False,
        help=f"The evaluation bundle: YAML or JSON. By default, {DEFAULT_BUNDLE}.",
    ),
]
Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="Set a key of the bundle, as in release.version=1.2. Repeatable."),
]
SetInEvidence = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="With --evidence: each --set that `build` was given."),
]
Verbose = Annotated[bool, typer.Option("--verbose", help="Print every figure and caveat, not only one screen.")]
Record = Annotated[Path, typer.Argument(metavar="DIR", help="The record's folder.")]
Evaluation = Annotated[str | None, typer.Option(metavar="NAME", help="Which one, if there are several.")]
Key = Annotated[
    str,
    typer.Option("--key", envvar="RELEASERECORD_KEY", metavar="KEY", help="A PEM or PKCS#12 file, or a pkcs11: URI."),
]
Trust = Annotated[Path, _TRUST]
MaybeTrust = Annotated[Path | None, _TRUST]
Archive = Annotated[Path | None, typer.Option(metavar="DIR", help="The archive, if the trust file names none.")]
ChosenArchive = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The archive's folder. By default, the trust file's.")
]
Head = Annotated[str | None, typer.Option(metavar="DIGEST", help="A head digest that was kept elsewhere.")]
AsOf = Annotated[
    str | None, typer.Option(metavar="DATE", help="Answer for the end of an earlier day in UTC, such as 2026-03-02.")
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to create.")]
Output = Annotated[Format, typer.Option("--format", case_sensitive=False, help="What to print.")]
TimestampUrl = Annotated[
    str | None, typer.Option(metavar="URL", callback=_web_address, help="An RFC 3161 authority, to prove the time.")
]


def passphrase() -> str | None:
    """A key's passphrase: from the environment, or else asked for on a terminal."""
    if secret := os.environ.get("RELEASERECORD_PASSPHRASE"):
        return secret
    if sys.stdin.isatty():
        return getpass.getpass("Passphrase: ")
    return None
