"""Starts a bundle, or goes on with one that still has TODOs."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from releaserecord.bundle.parsing.load import read
from releaserecord.counting.engine import open_engine
from releaserecord.problems import Problem, Refusal, refuse_if_any
from releaserecord.workflows.starter.draft import TODO, Draft, draft_of
from releaserecord.workflows.starter.interview import Asker, Interview
from releaserecord.workflows.starter.starter import Starter, State
from releaserecord.workflows.steps.writing import check_absent, replace_file, write_file


class Stopped(Exception):
    """The person left. The bundle has their answers, and a TODO for each that is left."""


def init(
    path: Path, rows: Sequence[Path], opening: Mapping[str, str], settings: Sequence[str], asker: Asker | None = None
) -> State:
    """Writes a bundle for the files `rows`. `opening` may have their `encoding` and `sheet`.

    With an `asker`, it asks what is open, also in a bundle that exists. Raises Refusal, or Stopped.
    """
    file = _BundleFile(path)
    written = file.unfinished() if asker and os.path.isfile(path) else None
    if written is None and os.path.isfile(path):
        fix = "edit it, or give the new bundle another name. On a terminal, `init` asks for each TODO in it"
        raise Refusal(Problem("output-exists", f"{path} already exists", fix=fix))
    if written is None:
        check_absent(path)
    with open_engine() as engine:
        starter = Starter(engine, path.parent)
        if written:
            starter.go_on_from(written)
        starter.take_settings(settings)
        if rows:
            changes = starter.pointing_at(rows, opening)
            if written and any(written.answer_at(place) not in (None, value) for place, value in changes.items()):
                fix = "leave out `--from` to go on with it, or give the new bundle another name"
                raise Refusal(Problem("output-exists", f"{path} already exists, and is about other files", fix=fix))
            starter.answer(changes)
        else:
            starter.answer({("evaluations", starter.evaluation, "rows", key): value for key, value in opening.items()})
        starter.take_gate_settings(settings)
        file.save(starter.state().draft)
        if asker:
            _interview(starter, asker, file)
        return starter.state()


class _BundleFile:
    """It is only ever replaced while it holds what was last read from it or written to it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._held: bytes | None = None

    def unfinished(self) -> Draft | None:
        """None unless it is a bundle with a TODO. Raises Refusal if writing it again would lose a part of it."""
        document = read(self._path)
        data = self._path.read_bytes()
        text = data.decode("utf-8-sig")
        if (
            TODO not in text
            or not isinstance(document.parsed.value, dict)
            or "evaluations" not in document.parsed.value
        ):
            return None
        with document.locating():
            refuse_if_any(document.parsed.problems)
        self._held = data
        return draft_of(text, document.parsed)

    def save(self, draft: Draft) -> None:
        data = draft.text().encode()
        if self._held is None:
            write_file(self._path, data)
        elif self._path.read_bytes() != self._held:
            message = f"{self._path} was edited meanwhile, so your last answer is not in it"
            raise Refusal(Problem("output-exists", message, fix="run `releaserecord init` again to go on from there"))
        elif data != self._held:
            replace_file(self._path, data)
        self._held = data


def _interview(starter: Starter, asker: Asker, file: _BundleFile) -> None:
    try:
        Interview(starter, asker, file.save).run()
    except (KeyboardInterrupt, EOFError):
        raise Stopped from None
