"""`init`'s questions, put to a scripted person."""

import re
from pathlib import Path

import pytest
import yaml
from interviews import NOBODY, PLAIN, RATED, REVIEW, SEARCH, SPAM, THRESHOLD, answers, mail, queries, ratings
from world import run, save

import releaserecord
from releaserecord.problems import Refusal
from releaserecord.workflows.init import Stopped, init

BUNDLE = Path("bundle.yaml")


class Person:
    """A list in the script has one answer for each time that the question is asked. An exception is raised."""

    def __init__(self, script):
        self.script = {words: list(given) if isinstance(given, list) else [given] for words, given in script.items()}
        self.asked, self.heard = [], ""

    def say(self, text):
        self.heard += f"{text}\n"

    heading = say

    def table(self, columns, rows):
        self.heard += "".join(" | ".join(row) + "\n" for row in rows)

    def text(self, words, hint):
        self.asked.append(words)
        (given,) = [given for part, given in self.script.items() if part in words] or pytest.fail(words)
        assert given, f"asked once more: {words}\n{self.heard}"
        answer = given.pop(0)
        return answer() if callable(answer) else answer

    def one_of(self, words, choices):
        return self.some_of(words, choices)[0]

    def some_of(self, words, choices):
        parts = self.text(words, "").split("+")
        return [next(index for index, choice in enumerate(choices) if part in choice) for part in parts]


def leave():
    raise KeyboardInterrupt


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def interview(script, rows=None, name="may.csv", settings=()):
    if rows:
        save(Path(), {}, **{name: rows})
    person = Person(script)
    init(BUNDLE, [Path(name)] if rows else [], {}, settings, person)
    return person


def written():
    return yaml.load(BUNDLE.read_text(), yaml.BaseLoader)


def main():
    return written()["evaluations"]["main"]


def verdict():
    assert "TODO" not in BUNDLE.read_text()
    return releaserecord.check(BUNDLE).verdict


def test_a_plain_file_takes_at_most_twelve_answers():
    person = interview(PLAIN, answers())
    assert len(person.asked) <= 12
    assert "right | 195 | id = r1, outcome = right, language = de\nwrong | 5 | id = r0" in person.heard
    assert (main()["dataset"]["name"], main()["rows"]["slices"], verdict()) == ("may", ["language"], "pass")
    assert (written()["release"]["version"], written()["release"]["purpose"]) == ("1.10", PLAIN["What does it do"])


def test_a_file_with_nothing_to_slice_by_says_so():
    interview(PLAIN, [row[:2] for row in answers()])
    assert "no column" in main()["no_slices"] and verdict() == "pass"


def test_a_bad_answer_is_asked_again_at_once():
    bad = {"answers for it": ["", "tbd", "nobody", "Us"], "answers that are wrong": ["10", "100%", "10%"]}
    person = interview(PLAIN | bad, answers())
    assert "names no owner" in person.heard and "write `10%`" in person.heard
    assert (written()["release"]["owner"], main()["gates"][0]["at_most"]) == ("Us", "10%")


def test_a_set_that_was_used_for_tuning_is_written_down_as_that():
    assert "gets no record" in interview(PLAIN | {"play any part": "Yes"}, answers()).heard
    with pytest.raises(Refusal, match="not-held-out"):
        verdict()


@pytest.mark.parametrize(("limit", "is_too_small"), [("1.4%", True), ("1.5%", False)])
def test_a_limit_that_no_result_of_this_size_could_show(limit, is_too_small):
    heard = interview(PLAIN | {"answers that are wrong": limit}, answers(outcome=lambda _: "right")).heard
    assert ("too small" in heard, verdict()) == (is_too_small, "unproven" if is_too_small else "pass")


def test_no_corrects_the_mapping():
    rows = [[*row, "mine" if i == 0 else int(i > 2)] for i, row in enumerate(answers())]
    script = {"Is that right": ["No", "Yes"], "should change": "whether the answer was right", "says whether": "mine"}
    person = interview(PLAIN | script, rows)
    assert "wrong | 5 |" in person.heard and "wrong | 2 |" in person.heard
    assert releaserecord.check(BUNDLE).evaluations["main"].counts.wrong == 2


def test_unknown_words_are_asked_about_and_never_cannot_hide_an_abstention():
    rows = answers(outcome=lambda i: {0: "meh", 1: "dunno"}.get(i, "right"))
    script = {"`meh`": "was wrong", "`dunno`": "declined", "ever decline": ["always", "rule"]}
    script |= {"should change": "ever decline", "When does it not": "When unsure.", "requests answered": "90%"}
    assert "1 went unanswered" in interview(PLAIN | NOBODY | script, rows).heard
    assert (main()["rows"]["values"], verdict()) == ({"wrong": ["meh"], "escalated": ["dunno"]}, "pass")


def test_errors_need_a_floor_on_coverage_and_a_cost_but_no_queue():
    costs = {"what a mistake costs": "Yes", "what unit": "EUR", "wrong answer cost": "9", "no answer cost": "1"}
    interview(PLAIN | costs | {"requests answered": "90%"}, answers(outcome=lambda i: "right" if i else "errored"))
    assert (main()["costs"]["escalation"], "queue" in written(), verdict()) == ("1", False, "pass")


@pytest.mark.parametrize(
    ("queue", "expected"),
    [
        (REVIEW, "pass"),
        (REVIEW | {"how many people review": "unproven"}, "unproven"),
        (NOBODY | {"Who takes": "Another", "that system called": "old-bot"}, "pass"),
        (NOBODY, "pass"),
    ],
    ids=["review", "unmeasured", "system", "unresolved"],
)
def test_a_threshold_and_each_route(queue, expected):
    script = SPAM | THRESHOLD | queue | {"data set was it chosen": ["May", "autumn"]}
    script["is the system called"] = script.pop("system called")
    heard = interview(script, mail()).heard
    assert "held back by the threshold | 58" in heard and "the held-out set itself" in heard
    assert (main()["abstention"]["signal"], verdict()) == ("confidence", expected)


def test_a_cutoff_with_a_class_that_people_handle():
    rows = [["label", "probability"], *([("spam", "ham")[i % 2], (0.9, 0.1)[i % 2] + i / 9999] for i in range(200))]
    script = {"raise an alarm": "0.5", "data set was it chosen": "autumn", "people then handle": ["No+spam", "spam"]}
    interview(SPAM | NOBODY | script, rows)
    assert (main()["cutoff"]["at_least"], main()["sent_to_people"], verdict()) == ("0.5", ["spam"], "pass")


def test_probabilities_that_are_named_as_the_prediction_need_a_cutoff():
    rows = [["label", "output"], *([("spam", "ham")[i % 2], (0.9, 0.1)[i % 2] + i / 9999] for i in range(200))]
    settings = ["evaluations.main.kind=classes", "evaluations.main.rows.columns.prediction=output"]
    interview(SPAM | {"raise an alarm": "0.5", "data set was it chosen": "autumn"}, rows, settings=settings)
    assert (main()["rows"]["columns"], verdict()) == ({"label": "label", "positive_score": "output"}, "pass")


@pytest.mark.parametrize(("meaning", "classes", "unlabelled"), [("Nobody knows", 2, 1), ("a class", 3, 0)])
def test_a_marker_among_classes_is_a_gap_or_a_class(meaning, classes, unlabelled):
    interview(SPAM | {"`NA`": meaning}, [*(row[:3] for row in mail()), [999, "NA", "ham"]])
    counts = releaserecord.check(BUNDLE).evaluations["main"].counts
    assert (len(main()["classes"]), counts.unlabelled) == (classes, unlabelled)


def test_a_predicted_word_can_be_corrected_to_mean_no_answer():
    script = {"Is that right": ["No", "Yes"], "should change": "`hmm`", "`hmm`": "failed", "requests answered": "90%"}
    interview(SPAM | script, [*(row[:3] for row in mail()), [999, "ham", "hmm"]])
    assert (main()["classes"], main()["rows"]["values"], verdict()) == (["ham", "spam"], {"errored": ["hmm"]}, "pass")


def test_a_joined_file_may_hold_the_outcome():
    save(Path(), {}, graded=[row[:2] for row in answers()])
    settings = ["evaluations.main.rows.join=graded.csv", "evaluations.main.kind=answers"]
    assert (
        "right | 195"
        in interview(PLAIN | {"broken down": "language"}, [row[::2] for row in answers()], settings=settings).heard
    )


def test_many_classes_have_no_positive_one():
    interview(SPAM, [["label", "prediction"], *([name, name] for name in ["none", "b", "c"] * 50)])
    assert (main()["positive_class"], verdict()) == ([], "pass")


def test_scores():
    interview(RATED | {"least and the greatest": ["5 to 1", "1-5"], "mean of": ["1", "4"]}, ratings())
    assert (main()["gates"], verdict()) == ([{"measure": "rating", "at_least": "4"}], "pass")


def test_numeric_predictions():
    rows = [["id", "actual", "predicted"], *([i, 100.5 + i, 101.25 + i] for i in range(100))]
    interview(RATED | {"was tested": "numeric", "least and the greatest": "0, 50", "mean of": "5"}, rows)
    assert (main()["gates"][0]["at_most"], verdict()) == ("5", "pass")


def test_ranking():
    interview(SEARCH, queries(), "may.jsonl")
    assert (main()["gates"], verdict()) == ([{"metric": "recall_at_k", "at_least": "80%"}], "pass")


def test_a_judge_is_named_and_leaves_it_unproven():
    interview(PLAIN | {"made the labels": "A model", "was the judge": "model-x"}, answers())
    assert (main()["dataset"]["judge"], verdict()) == ("model-x", "unproven")


def test_a_queue_log_and_then_the_results():
    times = [[f"2026-03-02 {hour}:{minute}:00" for minute in (10, 15, 20)] for hour in range(10, 20)]
    log = [["ticket", "created_at", "picked_up", "closed_at"], *([n, *row] for n, row in enumerate(times))]
    save(Path(), {}, rows=answers())
    script = {"Where are the results": ["lost.csv", "rows.csv"], "time zone": "UTC", "exported": "2026-03-03 09:00"}
    interview(PLAIN | REVIEW | script, log, "log.csv")
    assert releaserecord.check(BUNDLE).queue.observed.requests == 10


def test_with_no_file_it_takes_totals():
    totals = {"Where are": "none", "in the test": "200", "did the system answer": "200", "are known": "200"}
    totals |= {"not known": "0", "were wrong": "4", "not broken down": "One form.", "test set called": "may"}
    interview(PLAIN | totals)
    assert (releaserecord.check(BUNDLE).evaluations["main"].counts.wrong, verdict()) == (4, "pass")


def test_several_files():
    header, *rows = answers()
    save(Path(), {}, **{"may-1.csv": [header, *rows[:100]], "may-2.csv": [header, *rows[100:]]})
    for given in (["may-1.csv", "may-2.csv"], ["may-*.csv"]):
        BUNDLE.unlink(missing_ok=True)
        init(BUNDLE, list(map(Path, given)), {}, [], person := Person(PLAIN))
        assert ("right | 195" in person.heard, main()["dataset"]["name"], verdict()) == (True, "may", "pass")


def test_a_setting_answers_its_question():
    settings = ["release.version=7", "evaluations.main.gates[0].at_most=9%", "evaluations.main.abstention=never"]
    assert len(interview(PLAIN, answers(), settings=settings).asked) == 9
    assert (written()["release"]["version"], main()["gates"][0]["at_most"], verdict()) == ("7", "9%", "pass")


@pytest.mark.parametrize("setting", ["relase.version=1", "evaluations.main.dataset.sampling=often", "version"])
def test_a_bad_setting_is_refused_before_anything_is_written(setting):
    ran = run("init", "--set", setting)
    assert (ran.code, "--set" in ran.err, BUNDLE.exists()) == (3, True, False)


def test_stopping_at_any_question_loses_no_answer():
    script = SPAM | THRESHOLD | REVIEW
    asked = interview(script, mail()).asked
    whole = written()
    for stop in ("What is the threshold", "play any part", "requests answered", "one review"):
        BUNDLE.unlink()
        with pytest.raises(Stopped):
            interview(script | {stop: leave}, mail())
        again = [words for words in interview(script).asked if words != "Is that right?"]
        left = asked[next(index for index, words in enumerate(asked) if stop in words) :]
        assert (again, written(), verdict()) == ([words for words in left if words != "Is that right?"], whole, "pass")


def test_going_on_keeps_what_was_typed_in_the_file():
    save(Path(), {}, may=[[*row, "latency_ms" if i == 0 else i] for i, row in enumerate(answers())])
    assert run("init", "--from", "may.csv").code == 0
    text = BUNDLE.read_text()
    text = text[: text.index("    measures:")] + text[text.index("    costs:") :]
    typed = "  # Ask legal first.\n  rollback: |  # agreed\n    Flag #7 off.\n"
    typed += '  details: {é: "a # b", ticket: TODO}\t# theirs\n'
    BUNDLE.write_text(
        text.replace("release:\n", "release:\n" + typed).replace("version: TODO", "version: 02") + "# End"
    )
    assert "Which version is being released?" not in interview(PLAIN | {"details.ticket": "T-1"}).asked
    comments = [line[line.rindex("# ") :] for line in BUNDLE.read_text().splitlines() if re.search('# [^"]*$', line)]
    assert comments == ["# theirs", "# Ask legal first.", "# agreed", "# End"]
    assert written()["release"].items() >= {"rollback": "Flag #7 off.\n", "version": "02"}.items()
    assert ("measures" in main(), verdict()) == (False, "pass")


def test_an_edit_made_meanwhile_is_not_overwritten():
    def edit_and_answer():
        BUNDLE.write_text(BUNDLE.read_text() + "# Mine\n")
        return "1"

    with pytest.raises(Refusal, match="edited meanwhile"):
        interview(PLAIN | {"Which version": edit_and_answer}, answers())
    assert BUNDLE.read_text().endswith("# Mine\n")


def test_a_finished_bundle_or_one_for_other_rows_is_left_alone():
    with pytest.raises(Stopped):
        interview(PLAIN | {"picked": leave}, answers())
    with pytest.raises(Refusal, match="output-exists"):
        interview(PLAIN, answers(), "june.csv")
    interview(PLAIN, answers())
    with pytest.raises(Refusal, match="output-exists"):
        interview(PLAIN)


def test_with_no_terminal_every_claim_is_a_todo():
    save(Path(), {}, may=answers())
    assert run("init", "--from", "may.csv").code == 0
    claims = [main()["abstention"], main()["costs"], main()["gates"][0]["at_most"]]
    claims += [main()["dataset"][key] for key in ("split", "sampling", "judge")]
    assert set(claims) == {"TODO"}
    assert all("  # " in line for line in BUNDLE.read_text().splitlines() if ": TODO" in line)
    assert {problem["code"] for problem in run("check", "--format", "json").json["problems"]} == {"placeholder"}
    assert run("init", "--from", "may.csv").code == 3
