"""The `demo` command."""

import io
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stderr
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from releaserecord import clock
from releaserecord.cli import exits, output
from releaserecord.problems import MachineFailure


class Example(StrEnum):
    """The choices of `--example`."""

    ROUTER = "router"
    ASSISTANT = "assistant"


@dataclass(frozen=True)
class _Terminal:
    """Runs commands in a folder. They share this process, as starting one for each takes longer than their work."""

    context: typer.Context
    folder: Path

    def run(self, command: str, expected: int = exits.DONE) -> None:
        """Shows a command and runs it. Raises MachineFailure on another exit code."""
        output.line(f"$ releaserecord {command}", "cyan")
        with chdir(self.folder), _unattended(), redirect_stderr(sys.stdout):
            code = self.context.find_root().command.main(shlex.split(command), standalone_mode=False) or exits.DONE
        if code == exits.INTERRUPTED:
            raise typer.Exit(code)
        if code != expected:
            raise MachineFailure(f"the demo stopped: that command gave exit {code}, not {expected}")


def demo(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to work.")] = Path("releaserecord-demo"),
    example: Annotated[Example, typer.Option(help="A classifier, or an assistant with a judge.")] = Example.ROUTER,
) -> None:
    """Walk through a made-up release, from a refusal to a live release in the register."""
    with exits.outcome():
        if example is Example.ASSISTANT:
            _assistant(context, out)
        else:
            _router(context, out)


def _router(context: typer.Context, out: Path) -> None:
    from releaserecord.workflows.demo import lay_out_router, send_copy, tamper

    now = clock.now().replace(second=0, microsecond=0)
    folder = lay_out_router(out, now)
    run = _Terminal(context, folder).run
    as_issuer = "--archive archive --trust trust.yaml --key keys/ci.pem"
    output.line(f"A support router, with made-up data and throwaway keys, in {folder}")
    _step("1. The team's first bundle has an accuracy figure and little else. It is refused.")
    run("check draft.yaml", exits.REFUSED)
    _step("2. With the evidence complete, the first candidate fails the trust file's limits. It is archived too.")
    for name, signer in (("ci", "Release pipeline"), ("product", "Product lead"), ("safety", "Safety lead")):
        run(f'keygen keys/{name} --name "{signer} (demo)" --no-passphrase')
    run(f"build rc1.yaml --out record-rc1 {as_issuer}", exits.NOT_CLEARED)
    run(f"archive add record-rc1 {as_issuer}")
    _step("3. A better model passes, and its signed record shows that attempt.")
    run(f"build bundle.yaml --out record {as_issuer}")
    _step("4. Two roles sign. Only then is this model file cleared to deploy.")
    send_copy(folder / "record" / "record.pdf", folder / "for-safety.pdf")
    output.line("One signs the record's folder. The other is sent only the PDF, as for-safety.pdf, and sends it back.")
    run("approve record --role product --key keys/product.pem --trust trust.yaml --decision approve")
    run(
        "approve for-safety.pdf --role safety --key keys/safety.pem --trust trust.yaml --decision approve "
        '--comment "German free-tier tickets are weak; recheck them next quarter."'
    )
    run("collect record for-safety.pdf --trust trust.yaml --key keys/ci.pem")
    run("verify record --trust trust.yaml --archive archive --artifact router.model")
    _step("5. Someone edits a figure in a copy. Verification catches it.")
    tamper(folder / "record" / "record.html", folder / "edited.html")
    run("verify edited.html --trust trust.yaml", exits.NOT_AUTHENTIC)
    _step("6. The review team gets its handoff.")
    run(
        "handoff record --trust trust.yaml --key keys/ci.pem --out handoff --log queue-today.csv "
        f'--as-of "{now:%Y-%m-%d %H:%M}"'
    )
    _step("7. The release goes live. The register shows it, and the attempt that failed.")
    run(f"archive add record {as_issuer}")
    run(f'archive event record --what deployed --comment "A made-up rollout." {as_issuer}')
    run("archive list --archive archive --trust trust.yaml")
    run("archive report --archive archive --trust trust.yaml --out register.html")
    _step(f"In {folder}, open record/record.pdf, handoff/handoff.pdf and register.html.")


def _assistant(context: typer.Context, out: Path) -> None:
    from releaserecord.workflows.demo import fill_in_audit, lay_out_assistant

    folder = lay_out_assistant(out)
    run = _Terminal(context, folder).run
    output.line(f"A help-centre assistant, with made-up data and a throwaway key, in {folder}")
    _step("1. A model judged the answers. On its word alone, the release is unproven.")
    run("check judged.yaml", exits.NOT_CLEARED)
    _step("2. Some answers are drawn at random, for people to check.")
    run("sample judged.yaml --size 400 --out sample.csv")
    _step("3. People would fill that in. Here the verdicts are made up, and saved as audit.csv.")
    fill_in_audit(folder)
    output.line("bundle.yaml is judged.yaml with one more line: `join: audit.csv`.")
    _step("4. The risk is corrected for the judge's mistakes, and the pipeline builds the signed record.")
    run('keygen keys/ci --name "Release pipeline (demo)" --no-passphrase')
    run("build bundle.yaml --key keys/ci.pem --out record")
    _step(f"Open {folder / 'record' / 'record.pdf'}.")


@contextmanager
def _unattended() -> Iterator[None]:
    """Sets the user's own settings and keyboard aside, so that a command uses neither."""
    settings = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("RELEASERECORD_")}
    keyboard = sys.stdin
    sys.stdin = io.StringIO()
    try:
        yield
    finally:
        sys.stdin = keyboard
        os.environ.update(settings)


def _step(title: str) -> None:
    output.line()
    output.line(title, output.BOLD)
