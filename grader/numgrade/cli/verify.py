"""`grade verify`."""

import dataclasses
import math
from pathlib import Path

import click
from msgspec.structs import replace

from numgrade.compiler.build import compile_suite
from numgrade.errors import InputError
from numgrade.report.wording import counted
from numgrade.sandbox.pool import Sandbox
from numgrade.spec.assignment import Assignment
from numgrade.spec.loader import load_assignment
from numgrade.verify import checks
from numgrade.verify.margins import Margin
from numgrade.verify.mutants import surviving_mutants


@click.command()
@click.argument("assignments", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "--seeds",
    type=click.IntRange(min=1),
    default=1,
    help="Try this many seeds, the assignment's own first.",
)
@click.option("--mutants", is_flag=True, help="List changed references that still get full marks.")
def verify(assignments: tuple[Path, ...], seeds: int, mutants: bool) -> None:
    """Test assignments before students do."""
    exit_code = 0
    with Sandbox() as sandbox:
        for path in assignments:
            try:
                passed = _verify(load_assignment(path), sandbox, seeds, mutants)
                exit_code = max(exit_code, 0 if passed else 1)
            except InputError as error:
                click.echo(str(error), err=True)
                exit_code = error.exit_code
    raise SystemExit(exit_code)


def _verify(assignment: Assignment, sandbox: Sandbox, seeds: int, mutants: bool) -> bool:
    suite = compile_suite(assignment, sandbox, experiments=False)
    findings = checks.verify(assignment, suite, sandbox)
    for number in range(2, seeds + 1):
        spec = replace(assignment.spec, seed=f"{assignment.spec.seed}+{number}")
        other = dataclasses.replace(assignment, spec=spec)
        try:
            more = checks.verify(other, compile_suite(other, sandbox, experiments=False), sandbox)
        except InputError as error:
            more = checks.Findings(errors=str(error).splitlines())
        for known, new in ((findings.errors, more.errors), (findings.warnings, more.warnings)):
            places = {text.partition(": ")[0] for text in known}
            known += [
                f"{text} [seed {number}]" for text in new if text.partition(": ")[0] not in places
            ]

    click.secho(f"{suite.name}: {suite.title}", bold=True)
    _print_margins(findings.margins)
    if not assignment.accepted():
        accepted = assignment.folder / "accepted"
        click.echo(f"To test the tolerances, put other right solutions in {accepted}.")
    if mutants:
        count, survivors = surviving_mutants(suite, sandbox)
        for diff in survivors:
            click.echo(f"\n{diff}")
        click.echo(f"\n{len(survivors)} of {count} mutants still get full marks.")
    print_findings(findings)
    counts = (
        f"{counted(sum(len(q.cases) for q in suite.questions), 'case')}, "
        f"{counted(len(assignment.accepted()), 'accepted solution')}, "
        f"{counted(sum(len(q.mistakes) for q in suite.questions), 'mistake')}"
    )
    if findings.errors:
        click.secho(f"{suite.name} fails: {counts}.\n", fg="red")
    else:
        click.secho(f"{suite.name} is verified: {counts}.\n", fg="green")
    return not findings.errors


def print_findings(findings: checks.Findings) -> None:
    for label, colour, texts in (
        ("warning", "yellow", findings.warnings),
        ("error", "red", findings.errors),
    ):
        for text in texts:
            click.echo(f"{click.style(label, fg=colour)}: {text}")


def _print_margins(margins: list[Margin]) -> None:
    if all(m.accepted is None and m.mistake is None for m in margins):
        return
    names = [f"{m.question}: {m.case.name}{' (hidden)' if m.case.hidden else ''}" for m in margins]
    width = max(map(len, names), default=0)
    click.echo(f"  {'Error, in tolerances':{width}}  worst accepted  nearest mistake")
    for name, margin in zip(names, margins, strict=True):
        row = f"  {name:{width}}  {_multiple(margin.accepted):>14}  {_multiple(margin.mistake):>15}"
        click.echo(row + (click.style("  thin", fg="yellow") if margin.thin else ""))


def _multiple(value: float | None) -> str:
    return "-" if value is None else "far" if math.isinf(value) else f"{value:.2g}"
