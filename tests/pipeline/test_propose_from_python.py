"""`releaserecord.propose` gives the bundle that `init` writes. The rows are made up."""

import pandas as pd
import pytest
import yaml
from world import run

import releaserecord

FRAME = pd.DataFrame({"id": range(40), "correct": [n % 4 > 0 for n in range(40)], "language": ["en", "de"] * 20})
ANSWERS = {"split": "held_out", "sampling": "random", "abstention": "never", "judge": "none"}
ANSWERS |= {"at_most": "90%", "at_least": "10%", "costs": {"unit": "minutes", "wrong_answer": 5}}


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def filled(value, key=None):
    if isinstance(value, dict):
        return {name: filled(entry, name) for name, entry in value.items()}
    if isinstance(value, list):
        return [filled(item) for item in value]
    return ANSWERS.get(key, "3") if isinstance(value, str) and value == "TODO" else value


def test_it_is_what_init_writes(tmp_path):
    FRAME.to_csv("answers.csv", index=False, encoding="utf-16")
    bundle = releaserecord.propose("answers.csv", encoding="utf-16")
    assert [path.name for path in tmp_path.iterdir()] == ["answers.csv"]
    assert run("init", "--from", "answers.csv", "--encoding", "utf-16").code == 0
    assert bundle == yaml.load((tmp_path / "bundle.yaml").read_text(), yaml.BaseLoader)


@pytest.mark.parametrize("rows", [FRAME, ["a.csv", "b.csv"], "*.csv"], ids=["frame", "list", "glob"])
def test_it_is_refused_until_it_is_filled_in(rows):
    FRAME[:10].to_csv("a.csv", index=False)
    FRAME[10:].to_csv("b.csv", index=False)
    bundle = releaserecord.propose(rows)
    with pytest.raises(releaserecord.Refusal, match="TODO"):
        releaserecord.check(bundle)
    result = releaserecord.check(filled(bundle)).evaluations["main"]
    assert (result.counts.right, result.counts.wrong, list(result.slices)) == (30, 10, ["language"])


def test_a_frame_has_no_name_and_its_values_settle_nothing():
    frame = FRAME.rename(columns={"correct": "is_retweet"})
    main = releaserecord.propose(frame)["evaluations"]["main"]
    assert main["rows"]["data"] is frame and "path" not in main["rows"]
    assert (main["dataset"]["name"], main["rows"]["columns"]["outcome"]) == ("TODO", "TODO")


@pytest.mark.parametrize("rows", [None, [], [{"id": 1}], "absent.csv"])
def test_what_is_no_table_is_refused(rows):
    with pytest.raises(releaserecord.Refusal):
        releaserecord.propose(rows)
