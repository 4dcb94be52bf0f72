"""Seeded notebooks that combine the habits of real students.

Each answers two questions with a function and with a variable. An answer needs a constant and a helper, which arrive in one of many
ways; other cells do harmless things, or reuse a name once its question has been checked.
"""

import json
import random
import re
from dataclasses import dataclass, field

QUESTIONS = {"rms": 0.5, "cube_mean": 3.0}
"""By function, the constant that it needs."""
REFERENCE = """import numpy as np
def rms(v):
    return np.mean(v ** 2) ** 0.5
def cube_mean(v):
    return np.mean(v ** 2) ** 3.0
rms_value = rms(np.array([1.0, 1.5, 2.5]))
cube_mean_value = cube_mean(np.array([1.0, 1.5, 2.5]))
"""
SPEC = """title: Habits
reference: hw.py
seed: 1
given: {n: 6, v: "rng.uniform(1, 2, size=n)"}
questions:
  rms: {points: 2, public: {a: {}}, hidden: {b: {n: 9}}}
  cube_mean: {points: 2, public: {a: {}}, hidden: {b: {n: 9}}}
  rms_value: {points: 2, hidden: {b: {}}}
  cube_mean_value: {points: 2, hidden: {b: {}}}
"""
HERE = "<the notebook's folder>"

# ruff: noqa: E501
# In all that follows, K is the constant's name and V its value, H the helper's name and Q the
# question's. A pair is a file's path and its text.
SQUARE = "def H(x):\n    return x * x"
PICKLED = "c__main__\nConf\n)R}S'k'\ncbuiltins\nfloat\n(S'V'\ntRsb."
CONSTANTS = [
    ["K = V"],
    ["K = 1", "K = V"],
    ["V", "K = _"],
    ["K = V", "%timeit -n1 -r1 K = 9"],
    ["K = V", "%%timeit -n1 -r1\nK = 9"],
    ["K = V", "%%script false --no-raise-error\nK = 9"],
    ["K = V", "no_such_name\nK = 9"],
    ["K = V", "K = 9\nthis line is no Python"],
    ["K = V", "import sys\nsys.exit()\nK = 9"],
    ["K = 9", "if __name__ != '__main__':\n    pass\nelse:\n    K = V"],
    ["def main():\n    global K\n    K = V\nif '__main__' == __name__ and True:\n    main()"],
    ["#@title Settings\nK = V #@param {type:'number'}"],
    [
        "from dataclasses import dataclass\n@dataclass\nclass Box_Q:\n    k: float = V",
        "K = Box_Q().k",
    ],
    [
        "import argparse\nargs_Q = argparse.ArgumentParser()\nargs_Q.add_argument('-k', default=V)",
        "K = args_Q.parse_known_args()[0].k",
    ],
    ["np.random.seed(1)", "np.random.rand()", "K = V * round(np.random.rand())"],
    [
        "import os\nos.makedirs('deep/er', exist_ok=True)",
        "open('deep/er/Q', 'w').write('V')",
        "K = float(open('deep/er/Q').read())",
    ],
    ["with open('Q.log', 'w') as log:\n    print(V, file=log)", "K = float(open('Q.log').read())"],
    ["steps_Q = iter([9, V])", "print(next(steps_Q))", "K = next(steps_Q)"],
    ["import json\njson.k_Q = V", "K = json.k_Q"],
    ["K = 0\nfor _ in range(2):\n    K += V / 2"],
    ["def set_Q():\n    global K\n    K = V", "set_Q()"],
    ["box_Q = {}", "box_Q['k'] = V", "K = box_Q['k']"],
    ["found_Q = []\nalias_Q = found_Q", "alias_Q.append(V)", "K, = found_Q"],
    ["if __name__ == '__main__':\n    K = V\n    print(K)"],
    ["try:\n    import no_such_library\nexcept ImportError:\n    K = V"],
    ["print(K := V)"],
    ["exec('K = V')"],
    ["%time K = V"],
    ["%%time\nK = V"],
    ["%%capture\nprint('quiet')\nK = V"],
    ["%env K=V", "import os\nK = float(os.environ['K'])"],
    ["import asyncio\nK = await asyncio.sleep(0, V)"],
    ["import asyncio\ntask_Q = asyncio.create_task(asyncio.sleep(0, V))", "K = await task_Q"],
    [("Q.txt", "V"), "K = float(open('Q.txt').read())"],
    [("data/Q.csv", "V"), "K = float(np.loadtxt('data/Q.csv'))"],
    [("data/Q.csv", "V"), f"with open('{HERE}/data/Q.csv') as file:\n    K = float(file.read())"],
    [
        ("../shared/Q.txt", "V"),
        "from pathlib import Path\nK = float(Path('../shared/Q.txt').read_text())",
    ],
    [("conf/Q.txt", "V"), "%cd conf", "K = float(open('Q.txt').read())", "%cd .."],
    [("Q.txt", "V"), f"import os\nos.chdir('{HERE}')", "K = float(open('Q.txt').read())"],
    ["%%writefile Q_value.txt\nV", "K = float(open('Q_value.txt').read())"],
    [
        "np.save('Q.npy', V)",
        "import shutil\nshutil.copy('Q.npy', 'Q2.npy')",
        "K = np.load('Q2.npy')[()]",
    ],
    ["!mkdir -p out_Q", "np.savetxt('out_Q/k.txt', [V])", "K = float(np.loadtxt('out_Q/k.txt'))"],
    ["import sqlite3\ndb_Q = sqlite3.connect('Q.db')", "K, = db_Q.execute('select V').fetchone()"],
    [
        ("Q.pkl", PICKLED),
        "import pickle\nclass Conf:\n    pass",
        "K = pickle.load(open('Q.pkl', 'rb')).k",
    ],
    [("set_Q.py", "K = V"), "%run set_Q.py"],
    [("set_Q.py", "K = V"), "script_Q = 'set_Q.py'\nif True:\n    %run $script_Q"],
    [("arg_Q.py", "import sys\nK = float(sys.argv[1])"), "%run arg_Q.py V"],
    [("in_Q/k.txt", "V"), "%pushd in_Q", "K = float(open('k.txt').read())", "%popd"],
    [("Q.txt", "V"), "!cp Q.txt Q_copy.txt", "K = float(open('Q_copy.txt').read())"],
    [("Q.txt", "V"), "here_Q = %pwd", "K = float(open(f'{here_Q}/Q.txt').read())"],
    ["K = V", "print(K, deleted_long_ago)\nK = 9"],
    ["K = V", "assert K > 100\nK = 9"],
    ["K = 9", "if __name__ == '__main__':\n    K = V\nelse:\n    K = 8"],
    ["K = V", "[K for K in range(3)]"],
    ["class Conf_Q:\n    k = 9", "setattr(Conf_Q, 'k', V)", "K = Conf_Q.k"],
    ["grid_Q = np.zeros(2)\nview_Q = grid_Q[:1]", "view_Q += V", "K = grid_Q[0]"],
    ["seen_Q = []", "print(seen_Q.append(V))", "K = seen_Q[0]"],
    ["globals()['K'] = V"],
    ["while True:\n    K = V\n    break"],
    [
        "if __name__ == '__main__':\n    open('Q.out', 'w').write('V')",
        "K = float(open('Q.out').read())",
    ],
    [
        "if __name__ == '__main__':\n    np.random.seed(1)",
        "K = V * (np.random.randint(1000) == 37)",
    ],
    [("set-Q.py", "K = half_Q * 2"), "half_Q = V / 2", "%run -i set-Q.py"],
    [("conf_Q.py", "K = V"), "from conf_Q import *"],
    ["%%writefile conf_Q.py\nK = V", "import conf_Q\nK = conf_Q.K"],
]
HELPERS = [
    [SQUARE],
    ["H = lambda x: x * x"],
    ["def H(x):\n    return x", SQUARE],
    ["import functools\n@functools.lru_cache\n" + SQUARE],
    ["class Tools_Q:\n    def go(self, x):\n        return x * x", "H = Tools_Q().go"],
    ["from numpy import square as H"],
    ["def H(x, power=2): return x ** power;"],
    ["if True:\n    def H(x: 'number') -> float:\n        return x * x"],
    [("util_Q.py", "two = 2\ndef H(x):\n    return x ** two"), "%run util_Q.py", "two = 5"],
    [("util_Q.py", SQUARE), "%load_ext autoreload\n%autoreload 0\nfrom util_Q import H"],
    [("util_Q.py", SQUARE), "import importlib, util_Q\nimportlib.reload(util_Q)\nH = util_Q.H"],
    [("util_Q.py", SQUARE + "\nif __name__ == '__main__':\n    print(H(2))"), "%run util_Q"],
    [("../lib/up_Q.py", SQUARE), "import sys\nsys.path.append('..')\nfrom lib.up_Q import H"],
    [
        ("code/in_Q.py", SQUARE),
        f"import sys\nsys.path.insert(0, '{HERE}/code')\nfrom in_Q import H",
    ],
    [
        ("pkg_Q/__init__.py", "from .inner import H"),
        ("pkg_Q/inner.py", SQUARE),
        "from pkg_Q import H",
    ],
    [("tools_Q.ipynb", "def H(x):\n    return np.square(x)"), "%run tools_Q.ipynb"],
    ["%%writefile made_Q.py\n" + SQUARE, "from made_Q import H"],
    ["%%writefile made_Q.py\n" + SQUARE, "%run made_Q.py"],
]
SQUARING = [
    "squares = [H(x) for x in v]",
    "squares = list(map(H, v))",
    "squares = np.vectorize(H)(v)",
    "from multiprocessing.pool import ThreadPool\n    with ThreadPool(2) as pool:\n        squares = pool.map(H, v)",
    "import multiprocessing\n    with multiprocessing.Pool(2) as pool:\n        squares = [H(x) for x in pool.map(abs, v)]",
    "from concurrent.futures import ProcessPoolExecutor\n    with ProcessPoolExecutor(2) as pool:\n        squares = [H(x) for x in pool.map(abs, v)]",
]
RIGHT, WRONG = "(sum(squares) / len(v)) ** K", "(sum(squares) / (len(v) - 1)) ** K"
STUB = "def Q(v):\n    raise NotImplementedError"
VALUES = [
    ["Q_value = Q(np.array([1.0, 1.5, 2.5]))"],
    ["Q_value = ...", "Q_value = Q(np.array([1.0, 1.5, 2.5]))\nQ_value"],
    ["%%time\nQ_value = Q(np.array([1.0, 1.5, 2.5]))"],
    ["if __name__ == '__main__':\n    Q_value = Q(np.array([1.0, 1.5, 2.5]))"],
    ["v_Q = np.ones(3)", "v_Q[1:] = 1.5, 2.5", "Q_value = Q(v_Q)"],
    ["Q_value = np.zeros(1)", "np.add(Q_value, Q(np.array([1.0, 1.5, 2.5])), out=Q_value)"],
    ["def fill_Q():\n    global Q_value\n    Q_value = Q(np.array([1, 1.5, 2.5]))", "fill_Q()"],
]
BETWEEN = [
    "print(Q(np.ones(3)))",
    "%timeit -n1 -r1 Q(np.ones(3))",
    "assert Q(np.ones(2)) > 0",
    "Q?",
    "display(K)",
]
LATER = [
    "K = 7\nprint(2 ** K)",
    "for K in range(3):\n    pass",
    "del K",
    "Q_value = Q_value * 2",
    "del Q_value",
    "H = H(3)",
    "def H(x):\n    return x",
    "def Q(x, a, b):\n    return a * x + b",
    "with open('Q.note', 'w') as Q:\n    pass",
    "Q = Q(np.ones(3))",
    "from numpy import median as Q",
    STUB,
    "sum = 0\nfor i in range(4):\n    sum += i\ntotal_Q = sum\ndel sum",
]
LAST = ["sum = 0", "len = 3", "np = None", "%reset -f"]
NOISE = [
    "!echo hello",
    "%pwd",
    "%%bash\necho hello",
    "%%html\n<b>hello</b>",
    "%config InlineBackend.figure_format = 'svg'",
    "import getpass\nprint(getpass.getuser())",
    "import warnings\nwarnings.filterwarnings('ignore')",
    "np.set_printoptions(precision=2)",
    "np.random.seed(3)\nnoise = np.random.rand(4)",
    "1 / 0",
    "this line is no Python",
    "import no_such_library",
    "  indented = 1",
    "from IPython.display import Markdown\nMarkdown('hello')",
    "import matplotlib.pyplot as plt\nplt.close('all')",
]
OPENINGS = ["import numpy as np"] * 8 + ["%pylab inline", "%matplotlib inline\nimport numpy as np"]


@dataclass
class Work:
    """A submission. Its notebook is `work/hw.ipynb`."""

    cells: list[str] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    """By path from the notebook's folder."""
    wrong: set[str] = field(default_factory=set)
    unchecked: set[str] = field(default_factory=set)
    """Check cells that the student ran and then deleted."""

    def handed_in(self) -> list[str]:
        return [cell for cell in self.cells if cell not in self.unchecked]


def notebook(cells):
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    listed = [{**blank, "id": f"c{n}", "source": text} for n, text in enumerate(cells)]
    return json.dumps(
        {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": listed}
    ).encode()


def generate(seed):
    rng, work = random.Random(seed), Work()
    work.cells.append(rng.choice(OPENINGS))
    for name, value in QUESTIONS.items():
        # Half of the students use the same names in both answers.
        suffix = "" if seed % 2 else f"_{name}"
        words = {"K": f"POWER{suffix}", "V": str(value), "H": f"square{suffix}", "Q": name}
        if rng.random() < 0.15:
            work.wrong |= {name, f"{name}_value"}
        formula = WRONG if name in work.wrong else RIGHT
        answer = (
            f"def Q(v):\n    {rng.choices(SQUARING, [9, 9, 9, 1, 1, 1])[0]}\n    return {formula}"
        )
        blocks = [rng.choice(CONSTANTS), rng.choice(HELPERS), [STUB] * rng.randrange(2) + [answer]]
        blocks += ([cell] for cell in rng.sample(NOISE, rng.randrange(3)))
        rng.shuffle(blocks)
        check = f'if __name__ == "__main__":\n    grade_check("{name}")'
        if rng.random() < 0.3 and not seed % 2:
            work.unchecked.add(check)
        blocks += [
            rng.sample(BETWEEN, rng.randrange(2)),
            [check],
            rng.choice(VALUES),
            [check.replace(name, f"{name}_value")],
            rng.sample(LATER, rng.randrange(3)),
        ]
        for part in (part for block in blocks for part in block):
            _add(work, part, words)
    work.cells += rng.sample(LAST, rng.randrange(2))
    return work


def _add(work, part, words):
    def filled(text):
        return re.sub(r"(?<![A-Za-z])[KVHQ](?![A-Za-z])", lambda found: words[found[0]], text)

    if isinstance(part, str):
        work.cells.append(filled(part))
    elif part[0].endswith(".ipynb"):
        work.files[filled(part[0])] = notebook([filled(part[1])])
    else:
        work.files[filled(part[0])] = filled(part[1]).encode()
