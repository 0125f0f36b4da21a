"""Finds out whether a bundle will have to choose `rows.match`."""

from releaserecord.counting.engine import Engine
from releaserecord.counting.propose.contents import Contents
from releaserecord.counting.propose.roles import Roles
from releaserecord.counting.rows.matching import is_unclear


def needs_match(engine: Engine, contents: Contents, roles: Roles) -> bool:
    """Whether some free-text answer is right under one choice and wrong under the other."""
    if roles.kind != "answers" or roles.has("outcome") or not {"label", "prediction"} <= roles.columns.keys():
        return False
    label, prediction = roles.columns["label"], roles.columns["prediction"]
    pairs = f"SELECT {label.alias} AS r_label, {prediction.alias} AS r_prediction FROM {contents.view}"
    return bool(engine.all(f"SELECT 1 FROM ({pairs}) WHERE {is_unclear(engine)} LIMIT 1"))
