"""On every public sample file, `init` maps rightly or asks. Each answer here is from the file's own source."""

import pytest
from world import SHARED, needs_shared

from releaserecord.counting.engine import open_engine
from releaserecord.counting.propose import propose
from releaserecord.problems import Refusal

pytestmark = needs_shared
DATA = SHARED / "data"
NOTHING_ELSE = {"kinds": [], "columns": {}, "questions": {}, "runs": {}, "slices": [], "log_columns": {}}
BY_LANGUAGE = {"slices": ["metadata.lang"]}
CLASSIFIER = {"kind": "classes", "columns": {"label": "true_label", "prediction": "pred_label", "score": "confidence"}}
SCORERS = ["graded", "includes", "three_way.correct", "three_way.incorrect", "three_way.not_attempted"]
SEVERAL_SCORERS = {
    "runs": {"scorer": SCORERS},
    "slices": ["metadata.lang", "metadata.tier", "metadata.ctx.channel"],
    "unplaced": ["N"],
}
QUEUE = {"id": "case", "arrived": "opened", "started": "review_start", "resolved": "review_end"}

RIGHT = {
    # The first pattern that fits a file has its format and what is proposed, or the code of its refusal.
    "agents/latency.csv": ("csv", {"columns": {"id": "id", "outcome": "outcome"}}),
    "agents/nq301.csv": (
        "csv",
        {"columns": {"id": "id", "group": "question", "audit": "audit"}, "questions": {"outcome": ["judge", "person"]}},
    ),
    "classifiers/*": ("csv", CLASSIFIER),
    "simpleqa/*": (
        "csv",
        {"columns": {"outcome": "grade", "prediction": "predicted_answer"}, "unplaced": ["A", "B", "C"]},
    ),
    "queue/*": ("csv", {"log_columns": QUEUE}),
    "inspect/stopped.json": "incomplete-log",
    "inspect/scripted.eval": ("inspect", SEVERAL_SCORERS),
    "inspect/scripted-chunked.eval": ("inspect", SEVERAL_SCORERS),
    "inspect/*edited.eval": ("inspect", BY_LANGUAGE),
    "inspect/scripted-timed-out.eval": ("inspect", BY_LANGUAGE),
    "inspect/*": ("inspect", {}),
    "lm_eval/*/results_*": "unsupported-log",
    "lm_eval/*/r_*": "no-rows",
    "lm_eval/cut-short/*": "incomplete-log",
    "lm_eval/negotiation/*": ("lm_eval", {"slices": ["doc.dialogue_id", "doc.agent", "doc.slot"]}),
    "lm_eval/scripted/*": (
        "lm_eval",
        {"runs": {"filter": ["flexible-extract", "strict-match"]}, "slices": ["doc.lang"]},
    ),
    "lm_eval/*/*": ("lm_eval", {}),
    "promptfoo/scripted.json*": ("promptfoo", {"runs": {"provider": ["broad", "cautious"]}, **BY_LANGUAGE}),
    "promptfoo/*": ("promptfoo", {}),
}


@pytest.fixture(scope="module")
def engine():
    with open_engine() as engine:
        yield engine


@pytest.mark.parametrize("path", sorted(DATA.glob("*/**/*.*")), ids=lambda path: str(path.relative_to(DATA))[:48])
def test_it_maps_rightly_or_asks(engine, path):
    right = next(answer for pattern, answer in RIGHT.items() if path.match(pattern))
    if isinstance(right, str):
        with pytest.raises(Refusal) as refused:
            propose(engine, path, None, None)
        assert refused.value.problems[0].code == right
        return
    proposal = propose(engine, path, None, None)
    found = {key: getattr(proposal, key) for key in NOTHING_ELSE}
    found |= {"kind": proposal.kind.name, "unplaced": sorted(proposal.words.unplaced)}
    assert (proposal.reader.name, found) == (right[0], NOTHING_ELSE | {"kind": "answers", "unplaced": []} | right[1])
