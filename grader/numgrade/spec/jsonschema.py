"""The JSON Schema of assignment.yaml, from the types that the loader itself uses."""

import json
from typing import Any

import msgspec

from numgrade.spec.schema import AssignmentSpec, CaseSpec

_EXPRESSION = {"description": "A Python expression."}


def schema_text() -> str:
    schema = msgspec.json.schema(AssignmentSpec, schema_hook=lambda _: dict(_EXPRESSION))
    kinds = schema["$defs"]
    case = kinds[CaseSpec.__name__]
    case["additionalProperties"] = _EXPRESSION
    case["type"] = ["object", "null"]
    kinds[AssignmentSpec.__name__]["properties"]["seed"] = {"type": ["string", "number"]}
    for kind in kinds.values():
        kind["properties"] = {key: _as_written(rule) for key, rule in kind["properties"].items()}
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(draft | schema, indent=2) + "\n"


def _as_written(rule: dict[str, Any]) -> dict[str, Any]:
    """Admits the other spellings that the loader takes for a value."""
    if "anyOf" in rule:
        return rule | {"anyOf": list(map(_as_written, rule["anyOf"]))}
    match rule.get("type"):
        case "array":
            return {"anyOf": [rule, rule["items"]]}
        case "number":
            # A YAML 1.1 parser hands on `1e-6` as text.
            return rule | {"type": ["number", "string"], "pattern": r"^[\d.]+[eE][-+]?\d+$"}
    return rule
