"""Finds the folders that ship in the wheel but sit at the top level of a checkout."""

from pathlib import Path


def shipped(folder: str) -> Path:
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder
