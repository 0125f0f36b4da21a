"""`queue.log.values.empty`: what a log writes for an empty cell."""

import pytest
from world import ANSWERS, assessed, edit, logged, refused

from releaserecord.bundle.keys.queue import Log
from releaserecord.bundle.parsing.load import load

LOG = """id,arrived,started,resolved,handling
1,2026-03-20 08:00,2026-03-20 08:01,2026-03-20 08:05,{handling}
2,2026-03-20 08:10,{time},{time},
"""


def observed(folder, log, **keys):
    return assessed(folder, edit(ANSWERS, logged(**keys)), log=log).bundle.review_queue.observed


@pytest.mark.parametrize("cells", [{"time": "?", "handling": ""}, {"time": "", "handling": "?"}])
def test_the_advice_for_a_marker_reads_it_as_empty(tmp_path, cells):
    (problem,) = refused(tmp_path, edit(ANSWERS, logged()), log=LOG.format(**cells))
    assert 'values: {empty: ["?"]}' in problem.help
    marked = observed(tmp_path, LOG.format(**cells), values={"empty": ["?"]})
    assert marked.but(layout=marked.layout.but(values={})) == observed(tmp_path, LOG.format(time="", handling=""))
    for_a_handoff = load(marked.layout.to_json() | {"path": "log.csv", "as_of": "2026-03-20 12:00"}, Log)
    assert for_a_handoff.values.empty == ["?"]


def test_a_time_cannot_be_listed(tmp_path):
    bundle = edit(ANSWERS, logged(values={"empty": ["45 min"]}))
    (problem,) = refused(tmp_path, bundle, log=LOG.format(time="", handling="45 min"))
    assert problem.field == "queue.log.values.empty"
