"""Does one peer's job on a file, and prints accuracy among answered rows, overall or by slice, as JSON."""

import json
import sys

peer, path, threshold, *dimensions = sys.argv[1:]
if peer == "Polars":
    import polars as pl

    # The heavy part of a check: the counts by slice, the search for repeated ids, and the scores in order.
    rows = pl.scan_csv(path)
    is_answered = (pl.col("score") >= float(threshold)).alias("answered")
    cells, ids, scores = pl.collect_all(
        [
            rows.group_by(*dimensions, "label", "prediction", is_answered).len(),
            rows.select(pl.col("id").n_unique()),
            rows.select("score").sort("score"),
        ]
    )
    assert ids.item() == len(scores), "an id is repeated"
    accuracy = pl.col("len").filter(pl.col("label") == pl.col("prediction")).sum() / pl.col("len").sum()
    found = {}
    for dimension in dimensions:
        found |= dict(cells.filter("answered").group_by(dimension).agg(accuracy).rows())
    print(json.dumps(found))
    sys.exit()

import pandas as pd  # noqa: E402 (Polars is not to be timed with this import)

rows = pd.read_csv(path)
rows = rows[rows.score >= float(threshold)]
found = {}
if peer == "pandas":
    for dimension in dimensions:
        cells = rows.groupby([dimension, "label", "prediction"]).size().reset_index(name="n")
        right = cells[cells.label == cells.prediction].groupby(dimension).n.sum()
        found |= (right / cells.groupby(dimension).n.sum()).to_dict()
elif peer == "scikit-learn":
    from sklearn.metrics import classification_report

    for dimension in dimensions:
        for value, part in rows.groupby(dimension):
            found[value] = classification_report(part.label, part.prediction, output_dict=True)["accuracy"]
elif peer == "Fairlearn":
    from fairlearn.metrics import MetricFrame
    from sklearn.metrics import accuracy_score

    for dimension in dimensions:
        frame = MetricFrame(
            metrics=accuracy_score, y_true=rows.label, y_pred=rows.prediction, sensitive_features=rows[dimension]
        )
        found |= frame.by_group.to_dict()
else:
    from evidently import DataDefinition, Dataset, MulticlassClassification, Report
    from evidently.presets import ClassificationPreset

    rows = rows[["label", "prediction"]]
    if peer.endswith("integers"):
        codes = {name: code for code, name in enumerate(sorted(rows.label.unique()))}
        rows = rows.apply(lambda column: column.map(codes))
    definition = DataDefinition(
        classification=[MulticlassClassification(target="label", prediction_labels="prediction")]
    )
    report = Report([ClassificationPreset()]).run(Dataset.from_pandas(rows, data_definition=definition))
    report.save_html("evidently.html")
    found["all"] = report.dict()["metrics"][0]["value"]
print(json.dumps(found))
