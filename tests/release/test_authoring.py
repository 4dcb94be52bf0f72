import csv
import json
import re

import jsonschema
import pytest
import yaml

from numgrade.errors import InputError
from numgrade.spec.jsonschema import schema_text
from numgrade.spec.loader import load_assignment
from numgrade.spec.scaffold import create


def test_a_new_assignment_builds_cleanly_and_its_solution_stays_out_of_the_zip(
    tmp_path, grade, members
):
    grade("new", "smooth", cwd=tmp_path)
    assert grade("build", "smooth", "--out", ".", cwd=tmp_path).stderr == ""
    files = members(tmp_path / "smooth.zip")
    [wheel] = (name for name in files if name.endswith(".whl"))
    (tmp_path / "wheel.zip").write_bytes(files.pop(wheel))
    everything = b"".join((files | members(tmp_path / "wheel.zip")).values())
    assert b"np.convolve" not in everything and b"heavy smoothing" not in everything


def test_each_new_assignment_gets_a_long_seed_of_its_own(tmp_path):
    for name in "ab":
        create(tmp_path / name)
    first, second = (load_assignment(tmp_path / name).spec.seed for name in "ab")
    assert first != second and re.fullmatch("[0-9a-f]{32}", first)


def test_a_folder_with_files_in_it_is_left_alone(tmp_path, write):
    write(tmp_path, {"handout.md": "mine"})
    for target in (tmp_path, tmp_path / "handout.md"):
        with pytest.raises(InputError, match="not an empty folder"):
            create(target)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"mine"]


def test_the_first_line_names_a_schema_that_every_bundled_assignment_meets(tmp_path, root, grade):
    create(tmp_path)
    modeline = (tmp_path / "assignment.yaml").read_text(encoding="utf-8").splitlines()[0]
    schema = json.loads((tmp_path / modeline.partition("$schema=")[2]).read_bytes())
    assert schema == json.loads(grade("schema").stdout)
    jsonschema.Draft202012Validator.check_schema(schema)
    for path in [tmp_path / "assignment.yaml", *root.glob("assignments/*/assignment.yaml")]:
        document = json.loads(json.dumps(yaml.safe_load(path.read_bytes()), default=str))
        jsonschema.validate(document, schema)


@pytest.mark.parametrize(
    ("question", "valid"),
    [
        ("{points: 1, rtol: 1e-6, forbid: sklearn, public: {a: , b: {n: 3, w: {k: 1}}}}", True),
        ("{pionts: 1}", False),
        ("{points: many}", False),
        ("{points: -1}", False),
        ("{points: 1, mistakes: [{like: f(x)}]}", False),
    ],
)
def test_the_schema_takes_what_the_loader_takes_and_catches_slips(question, valid):
    document = yaml.safe_load(f"{{title: T, reference: f.py, questions: {{f: {question}}}}}")
    assert jsonschema.Draft202012Validator(json.loads(schema_text())).is_valid(document) == valid


def test_the_tutorial_works_as_written(tmp_path, root, write, grade):
    page = (root / "docs" / "tutorial.md").read_text(encoding="utf-8")
    files = dict(re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    spec, model = files["quadrature/assignment.yaml"], files["quadrature/quadrature.py"]
    assert len(spec.splitlines()) < 35 and len(yaml.safe_load(spec)["questions"]) == 4
    slip = model.replace("(y[:-1] + y[1:]) / 2", "y[:-1]", 1)
    write(tmp_path, files | {"submissions/right.py": model, "submissions/slip.py": slip})

    commands = re.findall(r"^grade (.*)", page, re.MULTILINE)
    assert [command.split()[0] for command in commands] == ["verify", "build", "batch"]
    for command in commands:
        assert "warning" not in grade(*command.split(), cwd=tmp_path).stderr

    assert (tmp_path / "dist" / "quadrature.zip").is_file()
    with open(tmp_path / "graded" / "gradebook.csv", encoding="utf-8-sig") as stream:
        scores = {row["student"]: float(row["score"]) for row in csv.DictReader(stream)}
    assert scores == {"right": 10, "slip": 7}
    feedback = (tmp_path / "graded" / "feedback" / "slip.html").read_text(encoding="utf-8")
    assert "height is the mean of its two ends." in feedback
