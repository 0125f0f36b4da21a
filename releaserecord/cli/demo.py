import os
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from releaserecord.cli import exits, output
from releaserecord.problems import MachineFailure


def demo(out: Annotated[Path, typer.Option(metavar="DIR", help="Where to work.")] = Path("releaserecord-demo")) -> None:
    """Walk through a made-up release, from a refusal to a signed and archived record."""
    with exits.outcome():
        from releaserecord.example.story import AS_OF
        from releaserecord.workflows.demo import lay_out, tamper

        folder = lay_out(out)
        settings = {name: value for name, value in os.environ.items() if not name.startswith("RELEASERECORD_")}

        def run(command: str, expected: int = exits.DONE) -> None:
            output.line(f"$ releaserecord {command}", "cyan")
            words = [sys.executable, "-m", "releaserecord", *shlex.split(command)]
            done = subprocess.run(words, cwd=folder, env=settings, stdin=subprocess.DEVNULL, stderr=subprocess.STDOUT)
            if done.returncode != expected:
                raise MachineFailure(f"the demo stopped: that command gave exit {done.returncode}, not {expected}")

        def step(title: str) -> None:
            output.line()
            output.line(title, output.BOLD)

        output.line(f"A support router, with made-up data and throwaway keys, in {folder}")
        step("1. The team's first bundle has an accuracy figure and little else. It is refused.")
        run("check draft.yaml", exits.REFUSED)
        step("2. With the evidence complete, the pipeline builds the signed record.")
        for name, signer in (("ci", "Release pipeline"), ("product", "Product lead"), ("safety", "Safety lead")):
            run(f'keygen keys/{name} --name "{signer} (demo)" --no-passphrase')
        run("build bundle.yaml --key keys/ci.pem --out record --archive archive --trust trust.yaml")
        step("3. Two roles sign. Only then is this model file cleared to deploy.")
        run("approve record --role product --key keys/product.pem --trust trust.yaml --decision approve")
        run(
            "approve record --role safety --key keys/safety.pem --trust trust.yaml --decision approve "
            '--comment "German free-tier tickets are weak; recheck them next quarter."'
        )
        run("verify record --trust trust.yaml --archive archive --artifact router.model")
        step("4. Someone edits a figure in a copy. Verification catches it.")
        tamper(folder / "record" / "record.html", folder / "edited.html")
        run("verify edited.html --trust trust.yaml", exits.NOT_AUTHENTIC)
        step("5. The review team gets its handoff, and the record is archived.")
        run(
            "handoff record --trust trust.yaml --key keys/ci.pem --out handoff --log queue.csv "
            f'--as-of "{AS_OF:%Y-%m-%d %H:%M}"'
        )
        run("archive add record --archive archive --trust trust.yaml --key keys/ci.pem")
        step(f"Open {folder / 'record' / 'record.pdf'} and {folder / 'handoff' / 'handoff.pdf'}.")
