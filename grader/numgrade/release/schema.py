"""The JSON Schema of assignment.yaml, from the types that the loader itself uses."""

import json
from typing import Any

import msgspec

from numgrade.spec.schema import AssignmentSpec, CaseSpec

_SCALAR = ["string", "number", "boolean"]
_EXPRESSION = {"type": [*_SCALAR, "array", "null"], "description": "A Python expression."}


def schema_text() -> str:
    schema = msgspec.json.schema(AssignmentSpec, schema_hook=lambda _: dict(_EXPRESSION))
    kinds = schema["$defs"]
    case = kinds[CaseSpec.__name__]
    case["additionalProperties"] = _EXPRESSION
    case["type"] = ["object", "null"]
    kinds[AssignmentSpec.__name__]["properties"]["seed"] = {"type": ["string", "number"]}
    _allow_yaml_numbers(kinds)
    draft = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return json.dumps(draft | schema, indent=2) + "\n"


def _allow_yaml_numbers(kinds: dict[str, Any]) -> None:
    """The loader reads `1e-6` as a number, but a YAML 1.1 parser hands it on as text."""
    for kind in kinds.values():
        for name in {"rtol", "atol"} & kind["properties"].keys():
            kind["properties"][name]["anyOf"].append({"type": "string", "pattern": r"^[\d.]+[eE]"})
