"""What Python's results look like in a terminal and in a notebook."""

import re
import sys
from html import unescape
from pathlib import Path

import pytest
from tools import tool
from world import ANSWERS, ROWS, assessed, edit, save, scored_rows

import releaserecord


def page_of(result):
    frame = re.fullmatch(r'<iframe sandbox="" [^<>]* srcdoc="([^"<>]*)"></iframe>', result._repr_html_())
    return unescape(frame[1])


def test_a_check_shows_page_1_and_says_that_it_is_not_signed(tmp_path):
    checked = assessed(tmp_path, edit(ANSWERS, {"release.purpose": 'Says "<script>alert(1)</script>" & more'}))
    page = page_of(checked)
    assert "It is not signed" in page and "What it had to meet" in page and "It met all 3 requirements" in page
    assert "&lt;script&gt;" in page and not re.search(r"<script|src=|href=|url\(", page)
    assert len(repr(checked)) < 120 and len(str(checked)) < 120 and "verdict='pass'" in repr(checked)


def test_counted_rows_are_not_called_typed(tmp_path):
    assert "typed" in page_of(assessed(tmp_path, ANSWERS))
    assert "typed" not in page_of(assessed(tmp_path, ROWS, rows=scored_rows(200)))


def test_a_built_record_is_not_called_unsigned(tmp_path, office, blank_pdfs):
    built = releaserecord.build(save(tmp_path, ANSWERS), office.key("ci"), tmp_path / "r")
    assert built.id in page_of(built) and "not signed" not in page_of(built)
    assert len(repr(built)) < 300
    assert built.assessment == assessed(tmp_path, ANSWERS)


@pytest.mark.parametrize(("name", "standing"), [("approved", "is cleared"), ("half", "is NOT CLEARED")])
def test_a_verification_leads_with_its_clearance(office, name, standing):
    verified = releaserecord.verify(office.folder / name, office.trust)
    assert f"its release {standing}" in page_of(verified)
    assert len(repr(verified)) < 120 and f"cleared={verified.cleared}" in repr(verified)


def test_a_refusal_has_a_short_repr():
    refusal = releaserecord.Refusal(*[releaserecord.Problem("placeholder", "is still TODO")] * 50)
    assert repr(refusal) == "Refusal(50 found: `placeholder`)"


def test_the_docs_frame_is_shown_without_a_pdf_library(tmp_path):
    pytest.importorskip("pandas")
    _, example = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/pipeline.md").read_text(), re.S)
    shown = "releaserecord.check(bundle)._repr_html_()\nimport sys\nprint({'weasyprint', 'pyhanko'} & set(sys.modules))"
    assert tool(sys.executable, "-c", example + shown, cwd=tmp_path).stdout == "pass\nset()\n"
