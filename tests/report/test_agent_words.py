"""The words for a judge, checks, measures, gaps and regression suites."""

import re

import pytest
from specimens import agent
from world import ROWS, E, edit, save

from releaserecord.assess.assessment import assess
from releaserecord.assess.listing import EVERYTHING
from releaserecord.record.counted.gate import Gate
from releaserecord.record.counted.named import Bin
from releaserecord.record.figures.reasons import Reason
from releaserecord.report.charts.drawing import LEFT, MAIN, RIGHT
from releaserecord.report.charts.histogram import histogram
from releaserecord.report.terminal.plain_text import plain_report
from releaserecord.report.words.gate_sorts import gate_text
from releaserecord.report.words.reasons import WORDS
from releaserecord.workflows.steps.counting import count


def report_of(folder, bundle, files):
    found = count(save(folder, bundle, **files), None)
    return plain_report(assess(found.counted, EVERYTHING), found.sources)


def all_words(report):
    lines = [report.finding, *report.gate_notes, *map(" | ".join, report.gates)]
    for section in report.sections:
        lines += section.lines
    return "\n".join(lines)


@pytest.fixture(scope="module")
def words(tmp_path_factory):
    return all_words(report_of(tmp_path_factory.mktemp("agent"), *agent()))


def test_every_reason_has_words():
    assert set(WORDS) == set(Reason)


@pytest.mark.parametrize(
    ("gate", "text"),
    [
        ({"check": "noPII", "at_least": 0.95, "each": "topic"}, "check “noPII” (each topic) at least 95%"),
        ({"measure": "stars", "at_least": 4.2}, "mean “stars” at least 4.2"),
        ({"measure": "stars", "worsens_at_most": 0.1}, "mean “stars” at most 0.1 worse"),
        ({"measure": "ms", "percentile": 99.9, "at_most": 2000}, "measure “ms” 99.9% within 2,000"),
        ({"measure": "stars", "percentile": 5, "at_least": 3}, "measure “stars” 95% at 3 or more"),
        (
            {"metric": "coverage", "each": "topic", "gap_at_most": 0.03},
            "gap by topic in coverage at most 3 points apart",
        ),
    ],
)
def test_a_gate_in_words(gate, text):
    assert gate_text(Gate(**gate)) == text


@pytest.mark.parametrize(
    "said",
    [
        "Labels: Made up. The judge is a model, model-x. By its word alone, ",
        "People checked 300 of 1,200 answers, and overturned it on ",
        "the judge alone gives an error rate of",
        "“grounded” is the opinion of model-y",
        "95% within 2,000 ms",
        "at least 4.2 stars",
        "The gap could be widest between",
        "These known cases (a regression suite)",
        "Risk tier: 2",
    ],
)
def test_an_agents_report_says(words, said):
    assert said in words


def test_an_unchecked_judge_asks_for_a_sample(tmp_path):
    report = report_of(tmp_path, *agent(audited=False))
    assert "a model made the labels, and nobody has checked them" in report.finding
    command = r"check (\d+) answers\. Draw them with `releaserecord sample BUNDLE --size \1 --evaluation e`"
    assert re.search(command, all_words(report))


def test_groups_and_a_baseline_in_words(tmp_path):
    def rows(stars):
        return [["id", "group", "outcome", "ok", "stars"], *([n, n // 2, 1, 1, stars] for n in range(400))]

    gates = [
        {"metric": "group_success", "at_least": "60%"},
        {"check": "ok", "worsens_at_most": "5%"},
        {"measure": "stars", "worsens_at_most": 0.5},
    ]
    changes = {
        E + "baseline": {"name": "v1", "rows": "old.csv"},
        E + "checks": {"ok": {"column": "ok"}},
        E + "measures": {"stars": {"column": "stars", "unit": "stars", "range": [1, 5], "better": "higher"}},
        E + "gates": ROWS["evaluations"]["e"]["gates"] + gates,
    }
    words = all_words(report_of(tmp_path, edit(ROWS, changes), {"rows": rows(4), "old": rows(5)}))
    assert "Group success | 100.0% (200/200)" in words
    assert "Check “ok”: The current system has 100.0% (400/400)." in words
    assert "was 1.00 stars worse than the current system's, but it must be at most 0.5 stars worse" in words


def test_a_production_sample_is_named(tmp_path):
    bundle, files = agent()
    assert "production sample" in all_words(
        report_of(tmp_path, edit(bundle, {E + "dataset.split": "production"}), files)
    )


@pytest.mark.parametrize(
    "bins",
    [
        [Bin(3, 3, 10)],
        [Bin(0.25, 0.25, 1)],
        [Bin(-5, -1, 10), Bin(0, 0, 50), Bin(0.5, 7, 10)],
        [Bin(0.0001, 0.0001, 5), Bin(0.0003, 0.0003, 5)],
    ],
)
def test_a_histogram_stays_in_its_chart(bins):
    chart = histogram("Requests", bins, [2])
    bars = [path for path in chart.paths if path.fill == MAIN]
    assert bars
    for bar in bars:
        assert all(LEFT <= float(x) <= RIGHT for x in re.findall(r"[ML]([\d.]+)", bar.steps))
    assert "limit 2" in [label.text for label in chart.labels]


def test_a_long_tail_is_gathered_and_named():
    bins = [Bin(100 * n, 100 * n + 99, 100) for n in range(10)] + [Bin(60_000, 60_000, 2)]
    chart = histogram("Requests", bins, [])
    assert sum(path.fill == MAIN for path in chart.paths) > 20
    assert "the last bar reaches up to 60,000" in [label.text for label in chart.labels]
