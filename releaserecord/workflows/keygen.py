from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from releaserecord.bundle.scalars import is_placeholder
from releaserecord.problems import Problem, Refusal
from releaserecord.seal.keys import generate
from releaserecord.text import printable
from releaserecord.workflows.writing import exists, write_file


def keygen(path: Path, name: str, passphrase: Callable[[], str | None]) -> tuple[Path, Path]:
    """Writes `PATH.pem`, to keep, and `PATH.crt`, to hand out."""
    if is_placeholder(name) or printable(name) != name or len(name.strip().encode()) > 64:
        raise Refusal(Problem("bad-value", "the name must be one line of up to 64 bytes", fix="name the signer"))
    key, certificate = (Path(str(path).removesuffix(".pem") + end) for end in (".pem", ".crt"))
    for taken in filter(Path.exists, (key, certificate)):
        raise exists(taken)
    private, public = generate(name.strip(), passphrase(), datetime.now(UTC))
    write_file(key, private, 0o600)
    try:
        write_file(certificate, public)
    except BaseException:
        key.unlink()
        raise
    return key, certificate
