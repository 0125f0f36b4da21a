"""An archive treats a PDF as bytes, so these tests use blank ones, unless they are marked `real_pdfs`."""

import pytest


@pytest.fixture(scope="session")
def office(blank_office):
    return blank_office


@pytest.fixture(autouse=True)
def _blank_unless_marked(request):
    if not request.node.get_closest_marker("real_pdfs"):
        request.getfixturevalue("blank_pdfs")
