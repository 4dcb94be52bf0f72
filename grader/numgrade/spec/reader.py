"""YAML text to the schema's types.

YAML's own typing is never used (it reads `1e-6` as text, `no` as false and `010` as 8): every
scalar stays text until the schema says what it should be.
"""

import math
import re
from collections.abc import Collection
from datetime import datetime
from typing import Any, TypeVar, cast

import msgspec.inspect as types
import yaml
from yaml.composer import Composer
from yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from numgrade.errors import InputError, did_you_mean, nearest
from numgrade.spec.expressions import syntax_error
from numgrade.spec.problems import Address, Problems
from numgrade.spec.schema import AssignmentSpec, CaseSpec, Expr

MAX_VALUES = 200_000
_T = TypeVar("_T")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_CONSTANTS = {"true": "True", "false": "False", "null": "None", "~": "None"}
_TIME = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)[T ]+(\d\d?):(\d\d)(?::(\d\d))?")
_QUOTE = "If it is part of an expression or a sentence, put the whole of that in quotes."


class _Loader(Composer, yaml.CBaseLoader):
    """Composes in Python, where deep nesting is an exception rather than a crash."""

    def __init__(self, text: str) -> None:
        yaml.CBaseLoader.__init__(self, text)
        Composer.__init__(self)


def read_spec(text: str, problems: Problems, inputs: Collection[str] = ()) -> AssignmentSpec:
    """Bad values are reported and replaced by blanks, so that later checks can still run.

    In a case, the names in `inputs` are inputs even if they could be keys.
    """
    return read_yaml(text, AssignmentSpec, problems, inputs)


def read_yaml(text: str, kind: type[_T], problems: Problems, inputs: Collection[str] = ()) -> _T:
    """Reads any file whose keys are the fields of the struct `kind`."""
    schema = cast(types.StructType, types.type_info(kind))
    try:
        # Text pasted from a web page or a word processor has no-break spaces.
        node = _Loader(text.replace("\xa0", " ")).get_single_node()
        if not isinstance(node, MappingNode):
            *others, last = (f'"{field.name}"' for field in schema.fields if field.required)
            raise InputError(problems.at((), f"expected the keys {', '.join(others)} and {last}"))
        spec: _T = _Reader(problems, inputs).value(node, schema, ())
    except yaml.MarkedYAMLError as error:
        raise InputError(_explain(error, text, problems.file)) from None
    except yaml.YAMLError as error:
        raise InputError(problems.at((), str(error).splitlines()[0])) from None
    except RecursionError:
        raise InputError(problems.at((), "values are nested too deeply")) from None
    return spec


def _explain(error: yaml.MarkedYAMLError, text: str, file: str) -> str:
    mark = error.problem_mark or error.context_mark
    number = mark.line if mark else 0
    line = "".join(text.splitlines()[number : number + 1])
    indent = line[: len(line) - len(line.lstrip())]
    if indent.strip(" "):
        advice = "Indent with spaces, not tabs."
    elif line.startswith("```"):
        advice = "Remove the ``` lines."
    else:
        advice = "Check the indentation, and quote any value that holds `: ` or starts with a sign."
    context = ""
    if error.context and error.context_mark and error.context_mark.line != number:
        context = f" {error.context} from line {error.context_mark.line + 1}"
    return f"{file}:{number + 1}: not valid YAML: {error.problem}{context}. {advice}"


def _is_blank(node: Node) -> bool:
    return isinstance(node, ScalarNode) and not node.style and node.value in ("", "~", "null")


class _Reader:
    def __init__(self, problems: Problems, inputs: Collection[str]) -> None:
        self.problems = problems
        self.inputs = inputs
        self.budget = MAX_VALUES

    def value(self, node: Node, kind: types.Type, address: Address) -> Any:
        self._spend(address)
        if isinstance(kind, types.UnionType):
            return self.value(node, kind.types[0], address)
        if isinstance(kind, types.StructType):
            return self._struct(node, kind, address)
        if isinstance(kind, types.DictType):
            pairs = self._pairs(node, address)
            return {k: self.value(v, kind.value_type, (*address, k)) for k, v in pairs.items()}
        if isinstance(kind, types.ListType):
            return self._list(node, kind, address)
        try:
            if isinstance(kind, types.CustomType):
                return self._expression(node, address)
            if not isinstance(node, ScalarNode):
                raise ValueError(f"should be a single value, not a list or a mapping. {_QUOTE}")
            return _scalar(node.value.strip(), kind)
        except ValueError as error:
            self.problems.add(address, f"{_name(address)} {error}")
            return _blank(kind)

    def _spend(self, address: Address) -> None:
        self.budget -= 1
        if self.budget < 0:
            text = f"more than {MAX_VALUES} values. Keep large inputs in a data file."
            raise InputError(self.problems.at(address, text))

    def _pairs(self, node: Node, address: Address) -> dict[str, Node]:
        if not isinstance(node, MappingNode):
            if not _is_blank(node):
                self.problems.add(address, f"{_name(address)} should hold `key: value` lines")
            return {}
        merged: dict[str, Node] = {}
        pairs: dict[str, Node] = {}
        for key_node, child in node.value:
            self._spend(address)
            line = key_node.start_mark.line + 1
            key = key_node.value if isinstance(key_node, ScalarNode) else ""
            if key == "<<":
                for source in child.value if isinstance(child, SequenceNode) else [child]:
                    merged = self._pairs(source, address) | merged
                continue
            if not key:
                fault = "a key should be a name"
            elif key in pairs:
                fault = (
                    f'"{key}" is given twice (first on line {self.problems.lines[(*address, key)]})'
                )
            elif node.flow_style and isinstance(child, ScalarNode) and not child.value:
                fault = f'"{key}" has no value. Write `key: value`, with a space. {_QUOTE}'
            else:
                self.problems.lines[(*address, key)] = line
                pairs[key] = child
                continue
            self.problems.found[line, fault] = (*address, key, line)
        return merged | pairs

    def _list(self, node: Node, kind: types.ListType, address: Address) -> list[Any]:
        items = node.value if isinstance(node, SequenceNode) else [] if _is_blank(node) else [node]
        for index, item in enumerate(items):
            self.problems.lines[(*address, index)] = item.start_mark.line + 1
        return [self.value(item, kind.item_type, (*address, i)) for i, item in enumerate(items)]

    def _struct(self, node: Node, kind: types.StructType, address: Address) -> Any:
        fields = {field.name: field for field in kind.fields}
        values: dict[str, Any] = {}
        inputs: dict[str, Expr] = {}
        pairs = self._pairs(node, address)
        for key, child in pairs.items():
            here = (*address, key)
            if (key not in fields or key in self.inputs) and kind.cls is CaseSpec:
                self.problems.lines[(*address, "given", key)] = self.problems.line(here)
                inputs[key] = self.value(child, types.CustomType(Expr), (*address, "given", key))
                continue
            name = key if key in fields else nearest(key, fields.keys() - pairs.keys())
            if key not in fields:
                advice = did_you_mean(key, fields) or f" (valid keys: {', '.join(fields)})"
                self.problems.add(here, f'unknown key "{key}"{advice}')
            if name:
                values[name] = self.value(child, fields[name].type, here)
        if inputs:
            values["given"] = values.get("given", {}) | inputs
        for name, field in fields.items():
            if field.required and name not in values:
                self.problems.add((*address, name), f'{_name(address)} needs the key "{name}"')
                values[name] = _blank(field.type)
        return kind.cls(**values)

    def _expression(self, node: Node, address: Address) -> Expr:
        text = self._source(node, address)
        if not text:
            raise ValueError("has no value")
        if fault := syntax_error(text):
            raise ValueError(f"is not a Python expression ({fault}): {text}")
        return Expr(text)

    def _source(self, node: Node, address: Address) -> str:
        """A YAML list or mapping of expressions is the Python one."""
        self._spend(address)
        if isinstance(node, SequenceNode):
            return f"[{', '.join(self._source(item, address) for item in node.value)}]"
        if isinstance(node, MappingNode):
            pairs = self._pairs(node, address).items()
            items = (f"{_key(key)}: {self._source(child, address)}" for key, child in pairs)
            return f"{{{', '.join(items)}}}"
        text: str = node.value.strip()
        return _CONSTANTS.get(text, text)


def _key(text: str) -> str:
    return text if re.fullmatch(r"-?\d+(\.\d+)?", text) else repr(text)


def _name(address: Address) -> str:
    keys = [key for key in address if isinstance(key, str)]
    if not keys:
        return "this file"
    return f'"{keys[-1]}"' if address[-1] == keys[-1] else f'this item of "{keys[-1]}"'


def _blank(kind: types.Type) -> Any:
    blanks: dict[type, Any] = {
        types.StrType: "",
        types.CustomType: Expr("None"),
        types.DictType: {},
        types.DateTimeType: datetime.min,
    }
    return blanks.get(type(kind), 0)


def _scalar(text: str, kind: types.Type) -> Any:
    if not text:
        raise ValueError("has no value")
    if isinstance(kind, types.BoolType):
        if text.lower() not in _BOOLEANS:
            raise ValueError(f'should be true or false, not "{text}"')
        return _BOOLEANS[text.lower()]
    if isinstance(kind, types.DateTimeType):
        match = _TIME.fullmatch(text)
        if not match:
            raise ValueError(f'should be a local time such as 2030-01-31 23:59, not "{text}"')
        year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
        try:
            return datetime(year, month, day, hour, minute, second)
        except ValueError as error:
            raise ValueError(f"is not a real time: {error}") from None
    if isinstance(kind, types.IntType | types.FloatType):
        return _number(text, kind)
    return text


def _number(text: str, kind: types.IntType | types.FloatType) -> float:
    whole = isinstance(kind, types.IntType)
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number) or (whole and not number.is_integer()):
        wanted = "a whole number" if whole else "a number such as 2 or 0.5"
        raise ValueError(f'should be {wanted}, not "{text}"')
    if kind.gt is not None and number <= kind.gt:
        raise ValueError(f"should be more than {kind.gt}, not {text}")
    if kind.ge is not None and number < kind.ge:
        raise ValueError(f"should be at least {kind.ge}, not {text}")
    if kind.le is not None and number > kind.le:
        raise ValueError(f"should be at most {kind.le}, not {text}")
    return int(number) if whole else number
