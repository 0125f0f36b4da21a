import atexit
import gc
import os
import re
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from releaserecord.cli import (
    approve,
    archive,
    build,
    check,
    collect,
    demo,
    explain,
    handoff,
    init,
    keygen,
    output,
    sample,
    schema,
    signing_page,
    size,
    threshold,
    verify,
)
from releaserecord.problems.secrecy import without_secrets
from releaserecord.version import __version__

_EXTRA_ARGUMENTS = re.compile(r"(?<=unexpected extra argument).*", re.DOTALL)
_AUDITORS = "For whoever deploys or audits"
_COMMANDS_BY_USER: dict[str, list[Any]] = {
    "For the releasing team: from results to a signed record": [
        demo.demo,
        init.init,
        check.check,
        keygen.keygen,
        build.build,
        explain.explain,
    ],
    "For whoever plans the test": [size.size, sample.sample, threshold.threshold, schema.schema],
    "For approvers and the release's owner": [
        approve.approve,
        signing_page.signing_page,
        collect.collect,
        handoff.handoff,
    ],
    _AUDITORS: [verify.verify],
}


def _with_bare_flags(parameters: list[Any]) -> list[Any]:
    """A flag takes no value, but Typer's help would show `<bool>` beside it."""
    for parameter in parameters:
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))


class _Commands(TyperGroup):
    """Keeps secrets out of Typer's own usage errors, which quote what was typed."""

    def get_params(self, ctx: Any) -> list[Any]:
        return _with_bare_flags(super().get_params(ctx))

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        with _discreetly():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: Any) -> Any:
        with _discreetly():
            return super().invoke(ctx)


@contextmanager
def _discreetly() -> Iterator[None]:
    try:
        yield
    except typer.TyperException as error:
        # A stray word may be a passphrase, or part of a key that the shell split.
        advice = "s, not shown as they may be secret. Put quotes around a glob, and a value that has spaces."
        error.message = without_secrets(_EXTRA_ARGUMENTS.sub(advice, error.message))
        raise


app = typer.Typer(cls=_Commands, no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for users, commands in _COMMANDS_BY_USER.items():
    for command in commands:
        app.command(cls=_Command, rich_help_panel=users)(command)
for of_archive in archive.app.registered_commands:
    of_archive.cls = _Command
app.add_typer(archive.app, name="archive", cls=_Commands, rich_help_panel=_AUDITORS)


def _version(asked: bool) -> None:
    if asked:
        output.line(f"releaserecord {__version__}")
        raise typer.Exit


@app.callback()
def _top(version: bool = typer.Option(False, "--version", callback=_version, help="Print the version.")) -> None:
    """From an AI evaluation to a signed release record, or a refusal.

    Exit codes: 0 done, 1 machine failure, 2 wrong usage, 3 refused, 4 sound but not cleared, 5 not authentic.
    """


def main() -> None:
    """The `releaserecord` command."""
    # Nothing here is linear algebra, and starting its threads costs more than a small check does.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # to look for them reads every installed package's metadata
    gc.set_threshold(1_000_000)  # imports and page layout make very many objects, and little garbage
    atexit.register(gc.freeze)  # nor is it worth collecting them on the way out
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a cancelled CI job also cleans up
    app(prog_name="releaserecord")
