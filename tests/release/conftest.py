import shutil
import zipfile
from types import SimpleNamespace

import pytest

SEED = "5eed0f3a9c1b4d7e8a2f6c0b9d4e1a73"
ASSIGNMENT = {
    "assignment.yaml": f"""
        title: Scaling & shifting
        reference: scaling.py
        seed: {SEED}
        forbid: [sklearn]
        provided: [units.py]
        private: [secret_table.txt]
        deadline:
          due: 2030-01-31 23:59
          zone: UTC
          extensions: {{secret_student: 2030-02-07 23:59}}
        given: {{x: rng.normal(size=4)}}
        questions:
          centre:
            points: 4
            prompt: Subtract $\\bar x$.
            public:
              small: {{x: "np.array([1.0, 2.0, 6.0])"}}
              property: {{test: "tests/test_public.py::test_sums_to_zero"}}
            hidden:
              secret case: {{x: "np.array([31337.25, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0])"}}
              secret property: {{test: tests/test_secret.py}}
            mistakes:
              - like: centre(x) if len(x) < 7 else x
                hint: A secret hint, which only a hidden case can earn.
              - file: mistakes/secret_median.py
                hint: Use the mean, not the median.
          spread:
            points: 2
            builds_on: [centre]
            limits: {{time: 1}}
            public: {{typical: {{}}}}
            hidden: {{secret draw: {{}}}}
        written:
          why:
            points: 1
            prompt: Why centre?
            rubric: [{{points: 1, text: A secret rubric item}}]
          picture: {{points: 1, prompt: Draw it., figure: true}}
    """,
    "scaling.py": '''
        """A secret module docstring."""
        import numpy as np

        def centre(x):
            """x less its mean.

            Notes
            -----
            A secret note.
            """
            secret_local = np.mean(x)
            return x - secret_local

        def spread(x):
            """The largest distance from the mean."""
            return np.abs(centre(x)).max()  # a secret comment
    ''',
    "mistakes/secret_median.py": "import numpy as np\ndef centre(x): return x - np.median(x)",
    "tests/test_public.py": """
        def test_sums_to_zero(student):
            import numpy as np
            assert abs(sum(student.centre(np.array([1.0, 2.0, 9.0])))) < 1e-9
    """,
    "tests/test_secret.py": """
        def test_secret_length(student):
            import numpy as np
            assert len(student.centre(np.ones(2))) == 2
    """,
    "handout.md": "Means are $\\frac{1}{n}\\sum x_i$.\n\n![A sketch](figures/sketch.png)\n",
    "figures/sketch.png": b"\x89PNG\r\n\x1a\nsketch",
    "figures/secret_unused.png": b"\x89PNG\r\n\x1a\n",
    "secret_table.txt": "secret numbers",
    "units.py": "METRE = 1.0\n",
    "data/heights.csv": "1,2\n",
}


@pytest.fixture(scope="session")
def built(tmp_path_factory, write, grade):
    """An assignment in which everything private has "secret" in it, and its two zips."""
    home = tmp_path_factory.mktemp("release")
    source = write(home / "scaling", ASSIGNMENT)
    grade("build", source, "--out", home, "--notebook", "--gradescope")
    return SimpleNamespace(
        source=source,
        seed=SEED,
        student=home / "scaling.zip",
        gradescope=home / "scaling-gradescope.zip",
    )


@pytest.fixture
def folder(built, tmp_path):
    """The student's folder, freshly unpacked."""
    shutil.unpack_archive(built.student, tmp_path)
    return tmp_path / "scaling"


@pytest.fixture(scope="session")
def members():
    def read(path):
        with zipfile.ZipFile(path) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    return read


@pytest.fixture(scope="session")
def right():
    return (
        "def centre(x):\n    return x - x.mean()\n\n"
        "def spread(x):\n    return max(abs(centre(x)))\n"
    )
