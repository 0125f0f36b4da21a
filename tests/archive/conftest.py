"""An archive treats a PDF as bytes, so these tests use blank ones, unless they are marked `real_pdfs`."""

import shutil

import pytest


@pytest.fixture(scope="session")
def office(blank_office):
    return blank_office


@pytest.fixture
def site_folder(tmp_path, office):
    """Holds an empty archive, and the certificates that a trust file beside it can list."""
    for name in ("ci", "safety"):
        shutil.copy(office.folder / f"{name}.crt", tmp_path)
    (tmp_path / "archive").mkdir()
    return tmp_path


@pytest.fixture(autouse=True)
def _blank_unless_marked(request):
    if not request.node.get_closest_marker("real_pdfs"):
        request.getfixturevalue("blank_pdfs")
