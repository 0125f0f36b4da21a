"""Writes schemas/ from the typed models."""

import json
from pathlib import Path

from releaserecord.bundle.keys.bundle import Bundle
from releaserecord.bundle.keys.trust_file import TrustFile
from releaserecord.counting.readers import READERS, options
from releaserecord.record.metrics import METRICS

FOLDER = Path(__file__).parent.parent / "schemas"
DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}


def bundle_schema() -> dict[str, object]:
    """The models know no metric, format or reader's option, so those come from their tables."""
    schema = Bundle.model_json_schema()
    blocks = schema["$defs"]
    blocks["Gate"]["properties"]["metric"]["enum"] = list(METRICS)
    for table in ("Rows", "Log"):
        formats = [reader.name for reader in READERS]
        blocks[table]["properties"]["format"]["anyOf"] = [{"enum": formats}, {"type": "null"}]
    blocks["Rows"]["additionalProperties"] = False
    for key, option in options().items():
        named = {"title": key.title(), "description": option.description}
        blocks["Rows"]["properties"][key] = blocks["Rows"]["properties"]["sheet"] | named
    return schema


def generated() -> dict[str, str]:
    """The text of each file, by its name."""
    schemas = {"bundle.schema.json": bundle_schema(), "trust.schema.json": TrustFile.model_json_schema()}
    return {name: json.dumps(DIALECT | schema, indent=2, ensure_ascii=False) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for name, text in generated().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
