"""Writes schemas/ from the models."""

import json
from pathlib import Path

from releaserecord.bundle.model import Bundle, TrustFile

FOLDER = Path(__file__).parent.parent / "schemas"


def generated() -> dict[str, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | model.model_json_schema(), indent=2, ensure_ascii=False) + "\n"
        for name, model in (("bundle", Bundle), ("trust", TrustFile))
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
