"""Independent checkers. CI installs them, so there a missing one fails the test instead of skipping it."""

import os
import shutil
import subprocess

import pytest

MAY_BE_ABSENT = ("verapdf", "cosign", "certutil", "pk12util")


def installed(name):
    """The program's path."""
    path = shutil.which(name)
    if not path and (name in MAY_BE_ABSENT or not os.environ.get("CI")):
        pytest.skip(f"{name} is not installed")
    assert path, f"{name} is not installed"
    return path


def tool(name, *words, check=True, **options):
    installed(name)
    done = subprocess.run([name, *map(str, words)], capture_output=True, text=True, **options)
    assert not check or done.returncode == 0, done.stdout + done.stderr
    return done


def pdf_text(path, *pages):
    return " ".join(tool("pdftotext", *pages, path, "-").stdout.split())


def first_page(path):
    return pdf_text(path, "-l", "1")
