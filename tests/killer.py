"""Runs a command again and again, killing it before its first change to the disk, then its second, and so on.

Usage: killer.py TEMPLATE RUNS WORDS...  Each run works in RUNS/<n>, a copy of TEMPLATE. The last run is not killed.
"""

import contextlib
import itertools
import os
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import typer.main

import releaserecord.workflows.build
from releaserecord.cli.main import app

command = typer.main.get_command(app)
template, runs, *words = sys.argv[1:]
if words[0] == "build":
    # Laying out a PDF takes seconds and writes nothing, so every run is given the same sealed files.
    sealed = {path.name: path.read_bytes() for path in Path(template, "sealed").iterdir()}
    releaserecord.workflows.build.seal = lambda *arguments: sealed


def arm(fatal):
    steps = itertools.count()

    def guarded(real):
        def step(*arguments, **options):
            if next(steps) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*arguments, **options)

        return step

    for name in ("mkdir", "rename", "replace", "link", "unlink", "rmdir", "fsync"):
        setattr(os, name, guarded(getattr(os, name)))


# One run here loads the libraries, models and fonts that the command needs, so that no child has to.
with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(shutil.copytree(template, Path(scratch, "run"))):
    command(words, standalone_mode=False)

for number in itertools.count():
    folder = shutil.copytree(template, Path(runs, str(number)))
    if (child := os.fork()) == 0:
        os.chdir(folder)
        arm(number)
        os._exit(command(words, standalone_mode=False) or 0)
    if (code := os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])) != -signal.SIGKILL:
        sys.exit(code)
