"""Runs the documented GROUP BY on local PySpark, and compares the assessment with that of the raw rows.

Spark is no dependency: install pyspark and releaserecord into an environment of their own to run this.
"""

import re
import tempfile
from pathlib import Path

import yaml
from pyspark.sql import SparkSession

import releaserecord
from releaserecord.example.router.story import files

query = re.search(r"```sql\n(.*?)```", (Path(__file__).parents[1] / "docs/inputs.md").read_text(), re.S)[1]
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "tickets.csv").write_bytes(files()["tickets.csv"])
    settings = {"spark.driver.host": "127.0.0.1", "spark.driver.bindAddress": "127.0.0.1", "spark.ui.enabled": "false"}
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.read.csv(f"{folder}/tickets.csv", header=True, inferSchema=True).createTempView("results")
    spark.sql(query).repartition(4).write.parquet(f"{folder}/counts")

    bundle = yaml.safe_load(files()["bundle.yaml"])
    evaluation = bundle["evaluations"]["routing"]
    del evaluation["development"], evaluation["baseline"], bundle["release"]["artifacts"], bundle["queue"]["log"]
    bundle["queue"]["unresolved"], bundle["queue"]["capacity"]["handling_time"] = 0, "6 min"
    shared, found = {"values": {"errored": ["TIMEOUT"]}, "slices": ["language", "tier"]}, []
    raw = {"path": f"{folder}/tickets.csv", "columns": evaluation["rows"]["columns"] | {"review": "none"}}
    for rows in (raw, {"path": f"{folder}/counts"}):
        evaluation["rows"] = rows | shared
        found.append(releaserecord.check(bundle).to_json() | {"bundle": None})
    assert found[0] == found[1]
    print(f"PySpark {spark.version} gives the same assessment as the raw rows.")
