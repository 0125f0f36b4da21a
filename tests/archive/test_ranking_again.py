"""A ranking that did not pass, tried again. All queries are made up."""

import json

import pytest
from attempts import Archive, eased
from retrieval import LISTS, RECALL, TREC, as_trec, queries
from world import DROP, E, edit

V2 = {"release.version": "2"}
DEMANDING = edit(LISTS, {E + "gates": [RECALL | {"at_least": "85%"}]})


def file(rows):
    return {"run.jsonl": "".join(json.dumps(row) + "\n" for row in rows)}


def with_a_fourth_hit(rows):
    return [row | {"retrieved": [*row["retrieved"], "a"]} if "a" not in row["retrieved"] else row for row in rows]


@pytest.fixture
def failed(tmp_path):
    archive = Archive(tmp_path, DEMANDING, **file(with_a_fourth_hit(queries())))
    assert archive.add().verdict == "fail"
    return archive


@pytest.mark.parametrize("k", [2, 4])
def test_another_k_is_a_change(failed, k):
    assert failed.eased(V2 | {E + "k": k})[0] == "k"


def test_another_metric_on_the_same_hits_saved_anew(failed):
    changes = V2 | {E + "gates": [{"metric": "hit_rate", "at_least": "70%"}]}
    assert "gate-gone" in failed.eased(changes, **file(queries()[::-1]))


def test_the_missed_queries_deleted(failed):
    assessment = failed.check(V2, **file(queries(160, 5)))
    assert assessment.verdict == "unproven" and "fewer-errors" in eased(assessment)


def test_the_same_version_with_more_called_relevant(failed):
    assert failed.eased(**file([row | {"relevant": row["retrieved"][:1]} for row in queries()])) == ["fewer-errors"]


def test_a_better_retriever_passes(failed):
    assert failed.check(V2, **file(queries(195, 5))).verdict == "pass"


def test_peoples_judgements_may_replace_a_models_but_its_name_cannot_just_go(tmp_path):
    run, qrels = as_trec(queries())
    archive = Archive(tmp_path, edit(TREC, {E + "dataset.judge": "A model"}), **{"run.txt": run, "qrels.txt": qrels})
    assert archive.add().verdict == "unproven"
    unjudged = {E + "dataset.judge": DROP}
    assert archive.eased(unjudged) == ["dataset.judge"]
    assert archive.check(unjudged, **{"qrels.txt": qrels + "q199 0 z 1\n"}).verdict == "pass"
