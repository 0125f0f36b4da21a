"""Makes a copy of a record's evidence that recounts anywhere, and finds that copy again.

    evidence/bundle.yaml
             1/rows.csv        a numbered folder for each thing that the bundle names, so that no two names meet
             2/1/part-a.csv    and one in that for each shard, which keeps their order

Files keep their own names, as readers go by those. Where they came from is not kept.
"""

import os
from collections.abc import Iterator
from pathlib import Path

from releaserecord.archive.chain.entry import ENTRY, parse_entry
from releaserecord.archive.chain.evidence import BUNDLE, EVIDENCE, evidence_in
from releaserecord.bundle.keys.base import Broken
from releaserecord.bundle.parsing.load import Document, read
from releaserecord.bundle.parsing.rewriting import FileNames, rewritten
from releaserecord.bundle.parsing.settings import Settings
from releaserecord.counting.files import digest_of, parts_of, refusal
from releaserecord.counting.scratch import scratch_folder
from releaserecord.counting.shards import Files, Shards, paths_of
from releaserecord.problems import Place, Problem, Refusal
from releaserecord.record.documents.record import Record
from releaserecord.signing.folder import Contents, OnDisk, read_file
from releaserecord.signing.signature import parsing
from releaserecord.workflows.steps.open_bundle import OpenBundle, names_in_key, open_bundle
from releaserecord.workflows.steps.recount import recount

_NOT_READ = "not read"
"""Stands for a file that the bundle names, and that the record does not rest on."""


def bundle_in(given: Path) -> Path:
    """The bundle's file, given that or its folder. Raises Refusal if it is an entry's, and is not all there."""
    is_folder = os.path.isdir(given) or (given.name == EVIDENCE and not os.path.lexists(given))
    bundle = given / BUNDLE if is_folder else given
    folder = Path(os.path.abspath(bundle)).parent
    if folder.name == EVIDENCE and (folder.parent / ENTRY).exists():
        _require_kept(folder.parent)
    return bundle


def _require_kept(folder: Path) -> None:
    with parsing(f"the entry in {folder}"):
        entry = parse_entry(read_file(folder / ENTRY))
    found = evidence_in(folder, entry)
    if found is None:
        fix = "`archive list` shows which entry has a record's evidence, if any was added"
        raise Refusal(Problem("unreadable-file", f"entry {entry.number} was added without evidence", fix=fix))
    if not found.is_kept:
        message = f"the evidence of entry {entry.number} was {found.state}, so it cannot be counted again"
        fix = "the record still verifies without `--evidence`; to recount it, give the original bundle and its files"
        raise Refusal(Problem("unreadable-file", message, fix=fix))


def copy_of_evidence(record: Record, bundle: Path, settings: Settings, trust: str | Path) -> Contents:
    """The files of an entry's `evidence/`, by their paths within it. Raises as `recount` does."""
    document = read(bundle_in(bundle), settings)
    if not _has_its_artifacts(document):
        _name_artifacts_by_digest(document, record)
    opened = recount(record, document, trust)

    copy = _Copy(opened)
    _name_artifacts_by_digest(document, record)
    contents = {BUNDLE: rewritten(document, copy.new_names, set(_unused_keys(opened, record))), **copy.contents}
    _try_out(contents, record, trust)
    return contents


def _has_its_artifacts(document: Document) -> bool:
    """Released files are no part of the evidence, so they are compared only where they are at hand."""
    with open_bundle(document, None) as opened:
        try:
            paths = [artifact.path for artifact in opened.bundle.release.artifacts]
        except Broken:
            return True  # the recount says what is wrong
    return all(os.path.lexists(document.folder / path) for path in paths if path)


def _name_artifacts_by_digest(document: Document, record: Record) -> None:
    read(document, {"release.artifacts": [artifact.to_json() for artifact in record.artifacts]})


def _unused_keys(opened: OpenBundle, record: Record) -> Iterator[Place]:
    """A recount passes over these, and they may hold anything."""
    yield from (problem.place for problem in opened.problems if problem.code == "unknown-key")
    yield from (("evaluations", name) for name in opened.bundle.evaluations if name not in record.bundle.evaluations)


class _Copy:
    """Gives a new place to each file that was read from an open bundle."""

    def __init__(self, opened: OpenBundle) -> None:
        self.contents: dict[str, bytes | OnDisk] = {}
        self._read_beside = opened.read_beside
        self._names: dict[tuple[str, ...], FileNames] = {}
        by_paths: dict[tuple[Path, ...], FileNames] = {}
        for names, files in opened.files_named.items():
            paths = tuple(path.absolute() for path in paths_of(files))
            if paths not in by_paths:
                by_paths[paths] = self._add_table(files, str(len(by_paths) + 1))
            self._names[names] = by_paths[paths]
        for number, (name, earlier) in enumerate(opened.records_named.items(), len(by_paths) + 1):
            self._names[names_in_key(name)] = self._add_record(earlier.files, str(number))

    def new_names(self, given: FileNames) -> FileNames:
        """What the copy of the bundle says, where the original says this."""
        names = self._names.get(names_in_key(given), _NOT_READ)
        return names if isinstance(names, str) else list(names)  # YAML would make an alias of a list that is shared

    def _add_table(self, files: Files, folder: str) -> FileNames:
        if isinstance(files, Shards):
            return [self._add_file(path, f"{folder}/{number}") for number, path in enumerate(files.paths, 1)]
        if not files.is_dir():
            return self._add_file(files, folder)
        for part in parts_of(files):
            self._add(part, f"{folder}/{part.relative_to(files).as_posix()}")
        return folder

    def _add_file(self, path: Path, folder: str) -> str:
        for file in (path, *self._read_beside.get(path, ())):
            self._add(file, f"{folder}/{file.name}")
        return f"{folder}/{path.name}"

    def _add(self, path: Path, name: str) -> None:
        if not name.isprintable():
            message = f"the name {name.partition('/')[2]!r} is not plain UTF-8 text, so an archive cannot keep it"
            raise refusal("unreadable-file", path.parent, message, "rename it")
        self.contents[name] = OnDisk(path.absolute(), digest_of(path).sha256)

    def _add_record(self, files: dict[str, bytes], folder: str) -> str:
        """An earlier record is its whole folder, or its PDF or HTML alone."""
        self.contents |= {f"{folder}/{name}": data for name, data in files.items()}
        return folder if len(files) > 1 else f"{folder}/{next(iter(files))}"


def _try_out(contents: Contents, record: Record, trust: str | Path) -> None:
    """Recounts the copy as it will be laid out, so that none is stored that would fail an auditor."""
    with scratch_folder() as folder:
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, OnDisk):
                (folder / name).symlink_to(content.path)
            else:
                (folder / name).write_bytes(content)
        recount(record, folder / BUNDLE, trust)
