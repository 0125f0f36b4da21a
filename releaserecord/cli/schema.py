from enum import StrEnum
from typing import Annotated

import typer

from releaserecord.cli import output
from releaserecord.resources import shipped


class Name(StrEnum):
    bundle = "bundle"
    trust = "trust"


def schema(name: Annotated[Name, typer.Argument(help="Which file it describes.")] = Name.bundle) -> None:
    """Print a JSON Schema, for an editor's completion."""
    output.verbatim((shipped("schemas") / f"{name}.schema.json").read_text(encoding="utf-8").rstrip())
