"""Inspect AI logs, version 2: `.eval` archives and `.json` files."""

import io
import re
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from releaserecord.bundle import limits
from releaserecord.bundle.rows import Rows
from releaserecord.evidence.documents import Document, Stream, flatten
from releaserecord.evidence.files import open_text, refusal
from releaserecord.evidence.harnesses import check_choice, dig, whole_number

if sys.version_info >= (3, 14):
    import zipfile

    from compression.zstd import ZstdError
else:
    from backports.zstd import ZstdError, zipfile

WORDS = {"c": "right", "i": "wrong", "p": "wrong"}
"""N is left out: it is an abstention in some versions and a failed match in others."""
_SAMPLE = re.compile(r"samples/.*_epoch_\d+(\.json|/sample\.json)", re.S)
_KEPT = ("epoch", "target", "metadata", "scores", "output")


def read(path: Path, rows: Rows, notes: dict[str, str]) -> Iterator[Document]:
    header: dict[str, Any] = {}
    scorers: set[str] = set()
    count = 0
    samples = (
        _from_archive(path, header)
        if zipfile.is_zipfile(path) or path.suffix == ".eval"
        else _from_json(path, rows, header)
    )
    for count, sample in enumerate(samples, 1):
        scores = sample.get("scores")
        values = (
            dict(flatten({name: dig(scores, name, "value") for name in scores})) if isinstance(scores, dict) else {}
        )
        scorers.update(values)
        key = rows.scorer or next(iter(values), "")
        outcome = "errored" if sample.get("error") and key not in values else values.get(key)
        yield (
            count,
            {
                **{name: sample[name] for name in _KEPT if name in sample},
                "id": f"{sample.get('id')}#{sample.get('epoch')}",
                "group": sample.get("id"),
                "outcome": None if sample.get("invalidation") and outcome != "errored" else outcome,
            },
        )
    _check_header(path, header)
    if count < (expected := whole_number(dig(header, "results", "total_samples")) or 1):
        raise refusal("incomplete-log", path, f"{path.name} holds {count:,} samples, but the run had {expected:,}")
    if scorers:
        # A failed score is a bare NaN even where the scorer's other values are mappings.
        choices = {name for name in scorers if not any(other.startswith(f"{name}.") for other in scorers)}
        check_choice(path, "scorer", rows.scorer, choices)
    notes.update(model=str(dig(header, "eval", "model") or ""), date=str(dig(header, "eval", "created") or ""))


def _check_header(path: Path, header: dict[str, Any]) -> None:
    if header.get("version") != "2" or "eval" not in header:
        raise refusal("unsupported-log", path, f"{path.name} is not an Inspect log of version 2")
    if header.get("status") != "success":
        raise refusal("incomplete-log", path, f"the run's status is `{header.get('status')}`, not `success`")


def _from_json(path: Path, rows: Rows, header: dict[str, Any]) -> Iterator[dict[str, Any]]:
    with open_text(path, rows.encoding) as file:
        stream = Stream(file, path)
        yield from (sample for _, sample in stream.under(("samples",), header))
        _check_header(path, header)
        stream.finish()


def _from_archive(path: Path, header: dict[str, Any]) -> Iterator[dict[str, Any]]:
    def member(name: str) -> dict[str, Any]:
        if members[name].file_size > limits.MEMBER_BYTES:
            raise refusal("over-limit", path, f"the member {name} is over the limit of 256 MB unpacked")
        with io.TextIOWrapper(archive.open(members[name]), encoding="utf-8") as file:
            return Stream(file, path / name).document()[1]

    try:
        with zipfile.ZipFile(path) as archive:
            members = {info.filename: info for info in archive.infolist()}  # of two with one name, the last counts
            if "header.json" not in members:
                raise refusal("incomplete-log", path, f"{path.name} has no header.json: the run did not finish")
            header.update(member("header.json"))
            _check_header(path, header)
            for name in filter(_SAMPLE.fullmatch, members):
                beside = name.removesuffix("sample.json") + "metadata.json"
                yield member(name) | ({"metadata": member(beside)} if beside in members else {})
    except (zipfile.BadZipFile, ZstdError, zlib.error, EOFError, UnicodeError, NotImplementedError):
        raise refusal("bad-table", path, f"{path.name} is not a whole Inspect archive") from None
