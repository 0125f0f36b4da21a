"""The Jinja environment. Every value is escaped, so users' text stays text."""

import json
import re
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from releaserecord.resources import shipped
from releaserecord.text import printable


def _finalize(value: object) -> object:
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def environment() -> Environment:
    loader = FileSystemLoader(shipped("templates"))
    return Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def _yaml(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_yaml, value))}]"
    plain = re.fullmatch(r"[\w./][\w ./+-]*(?<! )", value)
    return value if plain else json.dumps(value, ensure_ascii=not value.isprintable())


def starter_bundle(**values: object) -> str:
    plain = environment().overlay(autoescape=False, keep_trailing_newline=True)
    return plain.get_template("starter.yaml.j2").render(yaml=_yaml, **values)
