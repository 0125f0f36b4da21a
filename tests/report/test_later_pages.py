"""The record's pages after the first, as blocks and as HTML."""

import random
import re
from dataclasses import replace

import pytest
from specimens import SPECIMENS
from test_words import Parsed
from world import ANSWERS, CLASSES, DROP, UNSLICED, E, counts, edit, save

from releaserecord.assess.assessment import assess
from releaserecord.record.documents.record import Record
from releaserecord.record.figures.interval import Interval
from releaserecord.record.metrics.overall import COVERAGE, RISK
from releaserecord.report.charts.drawing import ALERT
from releaserecord.report.documents import record_document
from releaserecord.report.layout.blocks import Bullets, Fact, Facts, Figure, Group, Heading, Paragraph, Table
from releaserecord.report.layout.document import ROOMS, Layout
from releaserecord.report.layout.printing import Printed
from releaserecord.report.pages.record.baseline import direction
from releaserecord.report.pages.record.reading_aids import glossary
from releaserecord.report.words.prose import Span, cut_name, cut_names, line, named
from releaserecord.workflows.steps.counting import count

ISSUED = {"issuer": {"name": "CI", "certificate_sha256": "0" * 64}, "issued_at": "2026-01-01T00:00:00Z", "tool": "1"}


def document_of(folder, bundle, files=None):
    found = count(save(folder, bundle, **(files or {})), None)
    assessment = assess(found.counted)
    return record_document(Record(**assessment.to_json(), evidence=found.sources, **ISSUED), assessment, "0" * 64)


def flat(blocks):
    for block in blocks:
        if isinstance(block, Group):
            yield from flat(block.blocks)
        else:
            yield block


def blocks_of(document):
    return list(flat(document.other_pages(Layout())))


def tables_of(document):
    return [block for block in blocks_of(document) if isinstance(block, Table)]


def starts_in_bold(text):
    """As the name of a check or a measure is, above its table."""
    return isinstance(text, Span) and (text.tag == "b" or any(map(starts_in_bold, text.parts[:1])))


def titles_in(document, heading):
    table = next(table for table in tables_of(document) if str(table.columns[0].heading).startswith(heading))
    return [str(row.cells[0].text) for row in table.rows]


@pytest.fixture(scope="module", params=["pass", "unproven", "nothing answered", "agent"])
def document(request, tmp_path_factory):
    return document_of(tmp_path_factory.mktemp("pages"), *SPECIMENS[request.param]())


def test_the_contents_link_to_every_section_and_each_anchor_is_there_once(tmp_path):
    html = document_of(tmp_path, *SPECIMENS["agent"]()).html(b"{}").decode()
    contents, rest = html.split('id="contents"')[1].split("</section>", 1)
    links = re.findall(r'href="#([^"]+)"', contents)
    assert links == re.findall(r'<h[23] id="([^"]+)"', rest)
    assert all(html.count(f' id="{anchor}"') == 1 for anchor in links)
    assert {"release", "evaluation-1", "glossary"} <= set(links)


def test_every_table_has_a_title_of_its_own_and_no_row_twice(document):
    is_titled = False
    for block in blocks_of(document):
        if isinstance(block, Heading) or (isinstance(block, Paragraph) and starts_in_bold(block.text)):
            is_titled = True
        elif isinstance(block, Table):
            assert is_titled, block.columns
            is_titled = False
            rows = [[str(cell.text) for cell in row.cells] for row in block.rows]
            assert all(rows.count(row) == 1 and len(row) == len(block.columns) for row in rows)


def test_the_glossary_explains_only_words_that_are_printed():
    blocks = [Paragraph(line("Two slices of ", named("recall")), "unproven"), Facts([Fact("Judge", None)])]
    assert [fact.name for fact in glossary(blocks)[1].facts] == ["Slice"]


def scale_of(plot):
    return [str(tick) for tick in plot.columns[-1].heading.parts[-1].parts]


def plots_of(document):
    return [table for table in tables_of(document) if "plotted" in table.style]


def test_every_dimension_has_one_axis_which_a_tiny_slice_does_not_stretch(tmp_path):
    slices = {
        "topic": {"a": counts(500, 200, 2), "b": counts(500, 200, 2)},
        "site": {"x": counts(800, 298, 0), "y": counts(198, 100, 4), "z": counts(2, 2, 0)},
    }
    document = document_of(tmp_path, edit(ANSWERS, {E + "slices": slices}))
    assert [scale_of(plot) for plot in plots_of(document)] == [["0%", "10%", "20%"]] * 2
    assert "passes the end of the scale is cut off" in repr(blocks_of(document))


def test_names_that_differ_anywhere_are_cut_to_names_that_differ():
    draw = random.Random(1)
    for _ in range(200):
        words = ["".join(draw.choices("abcdefgh", k=draw.randint(2, 9))) for _ in range(30)]
        places = draw.choices(range(31), k=4)
        names = {" ".join([*words[:place], extra, *words[place:]]) for place in places for extra in ("1", "2", "12")}
        names.add(" ".join(words))
        most = draw.randint(10, 80)
        assert len({cut_name(name, most, names) for name in names}) == len(names)
    assert cut_name("start " + "x" * 200 + " end", 20) == "start xxxxxxxxx…x end"


LONG = "customers who wrote in about a delayed refund on an {} order, after two earlier contacts, from the {} region"
LONG_NAMES = [LONG.format(how, region) for how in ("online", "in-store") for region in ("north", "south")]


def with_long_names():
    """A pair of long columns, whose long values differ in the middle or at the end. Half of them do badly."""
    columns = [LONG.format("old", "home"), LONG.format("new", "home")]
    values = [f"{one} × {other}" for one in LONG_NAMES[::2] for other in LONG_NAMES[:2]]
    slices = {value: counts(250, 100, wrong) for value, wrong in zip(values, [30, 30, 0, 0], strict=True)}
    changes = {E + "counts": counts(1000, 400, 60), E + "slices": {" × ".join(columns): slices}}
    return edit(UNSLICED, changes | {E + "no_slices": DROP})


def test_slices_with_long_names_can_be_told_apart(tmp_path):
    document = document_of(tmp_path, with_long_names())
    titles = [str(row.cells[0].text) for row in plots_of(document)[0].rows]
    assert len(set(titles)) == 4
    assert all("…" in title and ("online" in title or "in-store" in title) for title in titles)
    findings = [str(item) for block in blocks_of(document) if isinstance(block, Bullets) for item in block.items]
    first, second = (finding for finding in findings if "elsewhere" in finding)
    assert first != second
    assert "an old" in first and "an new" in first


@pytest.mark.parametrize("room", [ROOMS[0], ROOMS[-1]])
@pytest.mark.parametrize("has_own_gates", [False, True])
def test_page_one_tells_them_apart_however_crowded_it_is(tmp_path, room, has_own_gates):
    bundle = with_long_names()
    if has_own_gates:
        evaluation = bundle["evaluations"]["e"]
        [pair] = evaluation["slices"]
        evaluation["gates"].append({"metric": "selective_risk", "at_most": "20%", "each": pair})
    document = document_of(tmp_path, bundle)
    assert ("the slice's own limit (20%)" in repr(blocks_of(document))) == has_own_gates
    blocks = list(flat(document.first_page(Layout(replace(room, gates=9, notes=9)))))
    named_there = [str(item) for block in blocks if isinstance(block, Bullets) for item in block.items]
    named_there += [str(row.cells[1].text) for block in blocks if isinstance(block, Table) for row in block.rows]
    cut_short = [text for text in named_there if "…" in text]
    assert len(set(cut_short)) == len(cut_short) == (4 if has_own_gates else 2)


def test_a_name_that_is_cut_twice_is_cut_from_its_whole():
    name = named(LONG_NAMES[0], LONG_NAMES)
    assert str(cut_names(cut_names(name, 60), 20)) == cut_name(LONG_NAMES[0], 20, LONG_NAMES)


def test_what_page_one_cuts_short_of_the_release_is_given_in_full(tmp_path):
    purpose = "It does a made-up thing. " * 30
    blocks = blocks_of(document_of(tmp_path, edit(ANSWERS, {"release.purpose": purpose})))
    facts = next(block for block in blocks if isinstance(block, Facts)).facts
    assert [(fact.name, fact.value) for fact in facts if fact.value] == [("Purpose", purpose.strip())]


def test_a_slice_is_drawn_against_the_limit(tmp_path):
    plot = plots_of(document_of(tmp_path, ANSWERS))[0]
    assert [str(row.cells[0].text) for row in plot.rows] == ["disputes", "orders"]
    assert scale_of(plot) == ["0%", "12.5%", "25%"]
    *_, interval, result, limit = plot.rows[0].cells[-1].picture  # 1 wrong of 20, against 2.5%
    assert (limit.fill, limit.x + limit.width / 2) == (ALERT, 10)
    assert result.x + result.width / 2 == 20
    assert interval.x + interval.width == pytest.approx(4 * 24.87, abs=0.2)


@pytest.mark.parametrize(
    ("metric", "rise", "word"),
    [
        (RISK, (0.01, 0.03), "Worse"),
        (RISK, (-0.03, -0.01), "Better"),
        (COVERAGE, (0.01, 0.03), "Better"),
        (COVERAGE, (-0.03, -0.01), "Worse"),
        (RISK, (-0.03, 0.001), "None"),
        (RISK, (0, 0.03), "None"),
    ],
)
def test_a_change_has_a_direction_only_if_its_interval_shows_one(metric, rise, word):
    assert str(direction(metric, Interval(*rise))) == word


def test_rows_that_would_say_the_same_are_one(tmp_path):
    document = document_of(tmp_path, CLASSES)
    assert not [title for title in titles_in(document, "Figure") if title.startswith("Accuracy answers")]
    assert len([title for title in titles_in(document, "Policy") if "lways" in title or "alarm" in title]) == 1


def test_missing_labels_are_not_mentioned_when_none_is_missing(tmp_path):
    assert not re.search("unlabelled|missing label|with a label", repr(blocks_of(document_of(tmp_path, ANSWERS))), re.I)


def test_no_label_of_the_curve_is_inside_its_axes(tmp_path):
    chart = next(block.chart for block in blocks_of(document_of(tmp_path, ANSWERS)) if isinstance(block, Figure))
    assert [label.text for label in chart.labels if label.at.x > 46 and 26 <= label.at.y <= 216] == []
    assert "this release" in [label.text for label in chart.labels]


TEN_TICKETS = edit(
    CLASSES,
    {
        "queue": DROP,
        E + "sent_to_people": "none",
        E + "abstention": "never",
        E + "no_slices": "Ten tickets are too few to divide.",
        E + "classes": ["needs_human", "routine"],
        E + "positive_class": "needs_human",
        E + "costs": {"unit": "minutes", "false_positive": 5, "false_negative": 100},
        E + "gates": [{"metric": "recall", "at_least": "60%"}],
        E + "counts": {
            "coverage": {"eligible": 10, "answered": 10},
            "label_completion": {"labelled": 10, "unlabelled": 0},
            "support": {"needs_human": 3, "routine": 7},
            "confusion": {"tp": 2, "fp": 1, "tn": 6, "fn": 1},
        },
    },
)


def test_ten_tickets_take_three_pages(tmp_path):
    printed = Printed(document_of(tmp_path, TEN_TICKETS).render(Layout()), set())
    assert (printed.page_of("release"), len(printed.document.pages)) == (1, 3)


def test_a_short_record_has_no_contents_and_nothing_on_what_it_does_not_use(tmp_path):
    text = Parsed(document_of(tmp_path, TEN_TICKETS).render(Layout()).partition("</style>")[2]).text
    unused = "contents|escalat|slice|threshold|fisher|repeats or|silent miss|by class|regression|annex|coverage"
    assert re.findall(unused, text, re.I) == []
    for kept in [
        "2 caught",
        "1 missed",
        "1 false alarm",
        "6 rightly",
        "10 requests, all answered",
        "7/10",
        "recall 0/3",
        "10.5",
    ]:
        assert kept in text


def test_the_other_class_has_its_rates_if_a_requirement_names_it(tmp_path):
    gate = {"metric": "recall", "class": "routine", "at_least": "60%"}
    bundle = edit(TEN_TICKETS, {E + "gates": [*TEN_TICKETS["evaluations"]["e"]["gates"], gate]})
    assert titles_in(document_of(tmp_path, bundle), "Class") == ["needs_human", "routine"]


def test_no_page_says_cleared(document):
    assert "cleared" not in document.render(Layout()).lower()
