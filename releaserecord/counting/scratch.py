"""Folders for unfinished work, which do not outlast a killed command.

A command holds a lock on its folder, and the system drops that lock however the command ends.
"""

import fcntl
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_NAME = ".releaserecord-{}.tmp"
_RANDOM_BYTES = 6


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder that lasts as long as the block, in `parent` or else the system's temporary folder.

    Those that killed commands left there are removed first.
    """
    parent = parent or Path(tempfile.gettempdir())
    _remove_abandoned(parent)
    while True:
        folder = parent / _NAME.format(secrets.token_hex(_RANDOM_BYTES))
        folder.mkdir(mode=0o700)
        with ExitStack() as held:
            held.callback(shutil.rmtree, folder, ignore_errors=True)
            # Where the file system has no locks, no other command can take one and remove the folder either.
            with suppress(OSError):
                held.enter_context(_locked(folder, fcntl.LOCK_SH))
            if folder.exists():  # until it was locked, another command could take it for abandoned
                yield folder
                return


def _remove_abandoned(parent: Path) -> None:
    """Leaves what is in use, and what is another user's."""
    for path in parent.glob(_NAME.format("[0-9a-f]" * 2 * _RANDOM_BYTES)):
        with suppress(OSError), _locked(path, fcntl.LOCK_EX | fcntl.LOCK_NB):
            if path.lstat().st_uid != os.getuid():
                continue
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


@contextmanager
def _locked(path: Path, how: int) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
