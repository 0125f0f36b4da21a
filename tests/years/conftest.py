from functools import cache

import pytest
from blank import Blank

from releaserecord.signing import dsse, foreign
from releaserecord.verification import documents


@pytest.fixture(autouse=True)
def _blank_pages(monkeypatch):
    """These tests read no record's pages, and make their own keys in place of `office`."""
    monkeypatch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)
    monkeypatch.setattr("releaserecord.report.documents.Document.html", Blank.html)


@pytest.fixture(scope="module", autouse=True)
def _nothing_read_twice():
    """Remembers the slow answers that depend on a document's bytes alone: its figures, and who signed it."""
    recompute, figures = documents.recompute, {}

    def recompute_once(record):
        content = record.model_dump_json()
        if content not in figures:
            figures[content] = recompute(record)
        return figures[content]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(documents, "recompute", recompute_once)
        patch.setattr(foreign, "signatures_in", cache(foreign.signatures_in))
        patch.setattr(dsse, "unseal_any", cache(dsse.unseal_any))
        yield
