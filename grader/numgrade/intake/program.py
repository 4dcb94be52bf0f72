"""A main file and the modules it reaches, as steps that a sandbox can run."""

import ast
import json
import marshal

from numgrade.text import decode
from numgrade.wire.program import Module, Program, Step


def build_program(main: str, files: dict[str, bytes]) -> Program:
    if main.endswith(".ipynb"):
        cells = enumerate(json.loads(files[main])["cells"], 1)
        sources = {
            f"{main}, cell {n}": "".join(c["source"]) for n, c in cells if c["cell_type"] == "code"
        }
    else:
        sources = {main: decode(files[main], main)[0]}
    steps = tuple(
        Step(
            marshal.dumps(compile(ast.Module([node], []), label, "exec", dont_inherit=True)),
            label,
            node.lineno,
            not isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom),
        )
        for label, text in sources.items()
        for node in ast.parse(text).body
    )
    name = main.rpartition(".")[0].replace("/", ".")
    return Program((Module(name, main, steps),), sources, files)
