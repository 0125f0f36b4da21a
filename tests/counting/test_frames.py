"""Rows given from Python as frames."""

import numpy as np
import pytest
from world import ROWS, E, edit

import releaserecord

pd = pytest.importorskip("pandas")
COLUMNS = {"id": ["a", "b", "c"], "label": ["x", "y", None], "prediction": ["x", "x", "x"]}


def with_keys(**keys):
    bundle = edit(ROWS, {})
    bundle["evaluations"]["e"].update(keys)
    return bundle


def counted(**keys):
    return releaserecord.check(with_keys(**keys)).bundle.evaluations["e"]


@pytest.mark.parametrize(("library", "maker"), [("pandas", "DataFrame"), ("polars", "DataFrame"), ("pyarrow", "table")])
def test_each_kind_of_frame_is_counted(library, maker):
    frame = getattr(pytest.importorskip(library), maker)(COLUMNS)
    counts = counted(rows={"data": frame}).counts
    assert (counts.coverage.eligible, counts.label_completion.labelled, counts.wrong) == (3, 2, 1)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Categorical([1, 0, None]),
        pd.array([1, 0, pd.NA], dtype="Int64"),
        pd.array([True, False, pd.NA], dtype="boolean"),
        np.array(["1", 0, pd.NA], dtype=object),
        np.array(["1", "0", np.nan], dtype=object),
        [1, 0, np.nan],
    ],
)
def test_an_index_gaps_and_numbered_columns(labels):
    frame = pd.DataFrame({0: labels, 1: [1, 1, 1]}, index=pd.Index([7, 8, 9], name="id"))
    found = counted(rows={"data": frame, "columns": {"label": np.int64(0), "prediction": 1}})
    assert (found.counts.label_completion.labelled, found.counts.wrong, found.reading.ids_checked) == (2, 1, True)


def test_a_join_and_a_baseline_may_be_frames_and_a_list_an_array():
    frame = pd.DataFrame(COLUMNS)
    rows = {"data": frame[["id", "prediction"]], "join": frame[["id", "label"]], "where": {"id": np.array(["a", "b"])}}
    before = pd.DataFrame({"id": ["a", "b"], "prediction": ["z", "z"]})
    found = counted(rows=rows, baseline={"name": "before", "rows": before, "where": {"id": pd.Series(["a", "b"])}})
    assert (found.counts.coverage.eligible, found.counts.wrong, found.baseline.counts.wrong) == (2, 1, 2)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ({"data": [{"outcome": 1}]}, "no pandas, Polars or Arrow frame"),
        ({"data": pd.DataFrame(COLUMNS), "path": "rows.csv"}, "both"),
        ({"data": pd.DataFrame([[1, 0]], columns=["outcome", "outcome"])}, "twice"),
        ({"data": pd.DataFrame({"outcome": []})}, "no rows"),
    ],
)
def test_what_is_no_usable_frame_is_refused(rows, words):
    with pytest.raises(releaserecord.Refusal, match=words):
        counted(rows=rows)


def test_a_frame_is_saved_beside_its_record(tmp_path, office, blank_pdfs):
    bundle = with_keys(rows={"data": pd.DataFrame(COLUMNS)})
    built = releaserecord.build(bundle, office.key("ci"), tmp_path / "record")
    (saved,) = built.saved_rows
    assert saved.parent == tmp_path
    releaserecord.verify(built.folder, office.trust, evidence=bundle)
    releaserecord.verify(built.folder, office.trust, evidence=edit(ROWS, {E + "rows.path": str(saved)}))
    with pytest.raises(releaserecord.NotAuthentic):
        releaserecord.verify(built.folder, office.trust, evidence=with_keys(rows={"data": pd.DataFrame(COLUMNS)[:2]}))

    built.folder.rename(tmp_path / "moved")
    saved.write_text("Something else.")
    with pytest.raises(releaserecord.Refusal, match="already exists"):
        releaserecord.build(bundle, office.key("ci"), tmp_path / "record")
    assert saved.read_text() == "Something else."
    assert not built.folder.exists()
