import os
import shlex
import subprocess
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import exits, output
from releaserecord.problems import MachineFailure


class Example(StrEnum):
    ROUTER = "router"
    ASSISTANT = "assistant"


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to work.")] = Path("releaserecord-demo"),
    example: Annotated[Example, typer.Option(help="A classifier, or an assistant with a judge.")] = Example.ROUTER,
) -> None:
    """Walk through a made-up release, from a refusal to a signed and archived record."""
    with exits.outcome():
        if example is Example.ASSISTANT:
            _assistant(out)
        else:
            _router(out)


def _router(out: Path) -> None:
    from releaserecord.example.router.story import AS_OF
    from releaserecord.workflows.demo import lay_out_router, send_copy, tamper

    folder = lay_out_router(out)
    output.line(f"A support router, with made-up data and throwaway keys, in {folder}")
    _step("1. The team's first bundle has an accuracy figure and little else. It is refused.")
    _run(folder, "check draft.yaml", exits.REFUSED)
    _step("2. With the evidence complete, the pipeline builds the signed record.")
    for name, signer in (("ci", "Release pipeline"), ("product", "Product lead"), ("safety", "Safety lead")):
        _run(folder, f'keygen keys/{name} --name "{signer} (demo)" --no-passphrase')
    _run(folder, "build bundle.yaml --key keys/ci.pem --out record --archive archive --trust trust.yaml")
    _step("3. Two roles sign. Only then is this model file cleared to deploy.")
    send_copy(folder / "record" / "record.pdf", folder / "for-safety.pdf")
    output.line("One signs the record's folder. The other is sent only the PDF, as for-safety.pdf, and sends it back.")
    _run(folder, "approve record --role product --key keys/product.pem --trust trust.yaml --decision approve")
    _run(
        folder,
        "approve for-safety.pdf --role safety --key keys/safety.pem --trust trust.yaml --decision approve "
        '--comment "German free-tier tickets are weak; recheck them next quarter."',
    )
    _run(folder, "collect record for-safety.pdf --trust trust.yaml --key keys/ci.pem")
    _run(folder, "verify record --trust trust.yaml --archive archive --artifact router.model")
    _step("4. Someone edits a figure in a copy. Verification catches it.")
    tamper(folder / "record" / "record.html", folder / "edited.html")
    _run(folder, "verify edited.html --trust trust.yaml", exits.NOT_AUTHENTIC)
    _step("5. The review team gets its handoff, and the record is archived.")
    _run(
        folder,
        "handoff record --trust trust.yaml --key keys/ci.pem --out handoff --log queue.csv "
        f'--as-of "{AS_OF:%Y-%m-%d %H:%M}"',
    )
    _run(folder, "archive add record --archive archive --trust trust.yaml --key keys/ci.pem")
    _step(f"Open {folder / 'record' / 'record.pdf'} and {folder / 'handoff' / 'handoff.pdf'}.")


def _assistant(out: Path) -> None:
    from releaserecord.workflows.demo import fill_in_audit, lay_out_assistant

    folder = lay_out_assistant(out)
    output.line(f"A help-centre assistant, with made-up data and a throwaway key, in {folder}")
    _step("1. A model judged the answers. On its word alone, the release is unproven.")
    _run(folder, "check judged.yaml", exits.NOT_CLEARED)
    _step("2. Some answers are drawn at random, for people to check.")
    _run(folder, "sample judged.yaml --size 400 --out sample.csv")
    _step("3. People would fill that in. Here the verdicts are made up, and saved as audit.csv.")
    fill_in_audit(folder)
    output.line("bundle.yaml is judged.yaml with one more line: `join: audit.csv`.")
    _step("4. The risk is corrected for the judge's mistakes, and the pipeline builds the signed record.")
    _run(folder, 'keygen keys/ci --name "Release pipeline (demo)" --no-passphrase')
    _run(folder, "build bundle.yaml --key keys/ci.pem --out record")
    _step(f"Open {folder / 'record' / 'record.pdf'}.")


def _run(folder: Path, command: str, expected: int = exits.DONE) -> None:
    """Shows a command and runs it, without the user's own settings. Raises MachineFailure on another exit code."""
    output.line(f"$ releaserecord {command}", "cyan")
    settings = {name: value for name, value in os.environ.items() if not name.startswith("RELEASERECORD_")}
    words = [sys.executable, "-m", "releaserecord", *shlex.split(command)]
    done = subprocess.run(words, cwd=folder, env=settings, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT)
    if done.returncode != expected:
        raise MachineFailure(f"the demo stopped: that command gave exit {done.returncode}, not {expected}")


def _step(title: str) -> None:
    output.line()
    output.line(title, output.BOLD)
