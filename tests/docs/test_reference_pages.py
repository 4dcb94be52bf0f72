"""The reference pages name what the program has, and nothing else."""

import re

import click
import pytest

from numgrade import cli
from numgrade.spec import schema
from tests.docs.pages import PAGES, commands, section, text

FORMAT = "docs/assignment-format.md"


def options(name):
    """Each option's spellings, with its first long one in front."""
    command = cli.grade.get_command(click.Context(cli.grade), name)
    return [
        sorted(option.opts, key=len, reverse=True) + option.secondary_opts
        for option in command.params
        if isinstance(option, click.Option)
    ]


def test_the_table_of_commands_has_every_command_with_its_options():
    rows = re.findall(r"^\| `grade (\w+)[^|]*\|([^|]*)\|", text("docs/commands.md"), re.MULTILINE)
    documented = {name: set(re.findall(r"--[\w-]+", cell)) for name, cell in rows}
    assert documented == {name: {o[0] for o in options(name)} for name in cli.COMMANDS}


def test_every_command_that_a_page_mentions_exists_with_those_options():
    for page in PAGES:
        for mention in commands(page, "grade") + re.findall(r"`(grade [a-z][^`]*)`", text(page)):
            name = mention.split()[1]
            assert name in cli.COMMANDS, page
            known = {"--help"}.union(*options(name))
            assert set(re.findall(r"(?<=[ \[])--?[a-z][\w-]*", mention)) <= known, (page, mention)


def test_the_make_targets_and_extras_in_the_readme_exist():
    targets = {command.split()[1] for command in commands("README.md", "make")}
    assert targets and targets <= set(re.findall(r"^(\w+):", text("Makefile"), re.MULTILINE))
    declared = text("pyproject.toml").partition("optional-dependencies]")[2].partition("\n\n")[0]
    [sentence] = re.findall(r"The extras are [^.]*", text("README.md"))
    assert set(re.findall(r"`(\w+)`", sentence)) == set(re.findall(r"\n(\w+) =", declared))


@pytest.mark.parametrize(
    ("kind", "page", "heading"),
    [
        (schema.AssignmentSpec, FORMAT, "Top level"),
        (schema.QuestionSpec, FORMAT, "A question"),
        (schema.CaseSpec, FORMAT, "A case"),
        (schema.DeadlineSpec, "docs/tas.md", "The deadline"),
    ],
)
def test_a_table_of_keys_has_exactly_the_schemas(kind, page, heading):
    cells = re.findall(r"^\| (`[^|]*)", section(page, heading), re.MULTILINE)
    assert set(re.findall(r"\w+", " ".join(cells))) == set(kind.__struct_fields__)


@pytest.mark.parametrize(
    ("kind", "heading"),
    [
        (schema.LimitsSpec, "Top level"),
        (schema.PlotSpec, "A question"),
        (schema.MistakeSpec, "Mistakes"),
        (schema.WrittenSpec, "Written questions"),
        (schema.RubricItemSpec, "Written questions"),
    ],
)
def test_the_keys_that_have_no_table_are_named_in_their_section(kind, heading):
    named = re.findall(r"[`{ ](\w+)[`:]", section(FORMAT, heading))
    assert set(kind.__struct_fields__) <= set(named)
