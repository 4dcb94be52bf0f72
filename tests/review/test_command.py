import socket

from click.testing import CliRunner

from numgrade.cli import review as command
from numgrade.store.database import open_store


def test_a_folder_without_grades_is_refused(grade, tmp_path):
    assert "holds no grades.db" in grade("review", tmp_path, code=2).stderr
    with open_store(tmp_path, create=True):
        assert "Nothing has been graded" in grade("review", tmp_path, code=2).stderr


def test_a_port_in_use_is_named(grade, course):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port}" in grade("review", course.folder, "--port", port, code=2).stderr


def test_without_flask_it_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(command, "find_spec", lambda module: module != "flask")
    failure = CliRunner().invoke(command.review, ["out"]).exception
    assert 'pip install "path/to/numgrade[review]"' in str(failure)
