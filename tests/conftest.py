import gc
import os
from datetime import UTC, datetime
from functools import cache, lru_cache

import pytest
import typer.testing
from hypothesis import HealthCheck, settings
from offices import shared_office

from releaserecord.signing import pdf_check

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
for variable in [name for name in os.environ if name.startswith("RELEASERECORD_")]:
    del os.environ[variable]
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each subprocess compiles the whole product again
gc.set_threshold(200_000)  # as the command does


@pytest.fixture(scope="session", autouse=True)
def _nothing_worked_out_twice():
    """Remembers two slow answers that depend on their argument alone: Typer's parser, and what a PDF's bytes hold."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pdf_check, "_read_own", lru_cache(maxsize=16)(pdf_check._read_own))
        patch.setattr(typer.testing, "_get_command", cache(typer.testing._get_command))
        yield


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    return shared_office(tmp_path_factory, "office")


@pytest.fixture(scope="session")
def blank_office(tmp_path_factory):
    """The same with blank PDFs, which are quicker to make and to verify. A test file may use it as its `office`."""
    with pytest.MonkeyPatch.context() as patch:
        print_blank(patch)
        return shared_office(tmp_path_factory, "blank-office")


@pytest.fixture
def blank_pdfs(monkeypatch, office):
    """Documents built in this test have a blank PDF, which is signed as usual. Those of `office` stay as they are."""
    print_blank(monkeypatch)


def print_blank(monkeypatch):
    from blank import Blank

    monkeypatch.setattr("releaserecord.report.documents.Document.pdf", Blank.pdf)


@pytest.fixture
def clock(monkeypatch):
    """`clock("2031-05-01")` moves the product's clock to that time in UTC. It goes on ticking from there."""

    def move_to(time):
        offset = datetime.fromisoformat(time).replace(tzinfo=UTC) - datetime.now(UTC)
        monkeypatch.setattr("releaserecord.clock.now", lambda: datetime.now(UTC) + offset)

    return move_to


@pytest.fixture
def later_version(monkeypatch):
    """The product as a later version might be, with other rules and methods."""
    from later import become_later_version

    become_later_version(monkeypatch)
