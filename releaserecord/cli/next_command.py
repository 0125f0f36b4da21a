"""What to run after `check` and after `build`, with the options that were given, so that it can be pasted."""

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from releaserecord.bundle import DEFAULT_BUNDLE, DEFAULT_RECORD
from releaserecord.problems.secrecy import without_secrets

_FIRST_KEY = "ci"


def after_a_passing_check(
    bundle: Path, settings: Sequence[str] = (), trust: Path | None = None, archive: Path | None = None
) -> list[str]:
    """`build`, and first `keygen` if there is no sign of a key."""
    build = _words_for("build", bundle)
    for setting in settings:
        build += ["--set", setting]
    if (out := _free_folder()) != DEFAULT_RECORD:
        build += ["--out", out]
    build += _trust_options(trust, archive)
    if os.environ.get("RELEASERECORD_KEY"):
        return [f"Next: {_command(build)}"]
    if trust:
        return ["Next, with the key of an issuer in the trust file:", f"  {_command([*build, '--key', 'KEY'])}"]
    with_key = _command([*build, "--key", f"{_FIRST_KEY}.pem"])
    if os.path.exists(f"{_FIRST_KEY}.pem"):
        return [f"Next: {with_key}"]
    return [f"Next: {_command(['keygen', _FIRST_KEY, '--name', 'Release pipeline'])}", f"Then: {with_key}"]


def after_a_build(
    record: Path, has_passed: bool, roles: Sequence[str], key: str, trust: Path | None, archive: Path | None
) -> list[str]:
    """Who must sign, or else `verify`. A record that did not pass, and names nobody to accept that, leads nowhere."""
    if roles:
        who = ", ".join(roles)
        step = (
            f"Next: each approver ({who}) signs"
            if has_passed
            else f"To go live as it is, each approver ({who}) accepts the risk"
        )
        return [f"{step} on the signing page, in the PDF or with `approve`."]
    if not has_passed:
        return []
    options = _trust_options(trust or _certificate_beside(key), archive)
    return [f"Next: {_command(['verify', str(record), *options])}"]


def after_a_review(
    record: Path, has_passed: bool, roles: Sequence[str], trust: Path | None, archive: Path | None
) -> list[str]:
    """A review bears on its release only from the archive, whatever it found."""
    add = _command(["archive", "add", str(record), *_trust_options(trust, archive), "--key", "KEY"])
    if has_passed and roles:
        return [f"To archive it: {add}", f"Then each approver ({', '.join(roles)}) signs, and you add it again."]
    return [f"To archive it: {add}"]


def _free_folder() -> str:
    name, number = DEFAULT_RECORD, 1
    while os.path.lexists(name):
        number += 1
        name = f"{DEFAULT_RECORD}-{number}"
    return name


def _certificate_beside(key: str) -> str:
    """As `keygen` wrote it. A key that names no file may be the secret itself, and is never shown."""
    certificate = os.path.splitext(key)[0] + ".crt"
    return certificate if os.path.isfile(certificate) else "CERTIFICATE"


def _trust_options(trust: Path | str | None, archive: Path | None) -> list[str]:
    options = ["--trust", str(trust)] if trust else []
    return [*options, "--archive", str(archive)] if archive else options


def command_for(name: str, bundle: Path) -> str:
    """The command of this name, on this bundle."""
    return _command(_words_for(name, bundle))


def _words_for(name: str, bundle: Path) -> list[str]:
    return [name] if bundle == Path(DEFAULT_BUNDLE) else [name, str(bundle)]


def _command(words: Sequence[str]) -> str:
    return shlex.join(["releaserecord", *map(without_secrets, words)])
