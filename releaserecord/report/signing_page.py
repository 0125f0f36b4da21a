"""The signing page, and the terms that a record's HTML carries for it. Its sources are in `templates/signing/`."""

import hashlib
import json
from base64 import b64encode
from datetime import date

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from releaserecord.record.documents.record import Record
from releaserecord.record.documents.sign_off import Decision, needs_reason
from releaserecord.resources import shipped

_SCRIPTS = ("common.js", "record.js", "passkey.js", "page.js")


def signing_page(longest_name: int, longest_reason: int) -> bytes:
    """One file, which is the same wherever it is hosted. The limits are in characters."""
    templates = shipped("templates")
    script = "\n".join((templates / "signing" / name).read_text(encoding="utf-8") for name in _SCRIPTS)
    environment = Environment(
        loader=FileSystemLoader(templates), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    page = environment.get_template("signing/page.html.j2").render(
        policy=_policy(script), script=script, longest_name=longest_name, longest_reason=longest_reason
    )
    return f"{page}\n".encode()


def _policy(script: str) -> Markup:
    """Allows this one script, and no request. The record's frame inherits it, and needs its own styles and pictures."""
    digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return Markup(
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; img-src data:; font-src data:; "
        "base-uri 'none'; form-action 'none'"
    )


def signing_terms(record: Record) -> str:
    """What the page offers for this record, as JSON. Pages that are already hosted read it, so it only gains keys."""
    decisions = {decision: _terms_of(decision, record) for decision in record.decisions_open}
    return json.dumps({"roles": record.roles, "decisions": decisions})


def _terms_of(decision: Decision, record: Record) -> dict[str, object]:
    terms: dict[str, object] = {"needs_reason": needs_reason(decision)}
    if decision == "accept-risk" and isinstance(record.accept_risk, date):
        terms["last_day"] = record.accept_risk.isoformat()
    return terms
