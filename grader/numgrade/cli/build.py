"""`grade build`."""

from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="ASSIGNMENT", type=click.Path(path_type=Path))
@click.option(
    "--out",
    required=True,
    metavar="DIR",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the zips go.",
)
@click.option("--notebook", is_flag=True, help="Add a starter notebook for Jupyter and Colab.")
@click.option("--gradescope", is_flag=True, help="Also write Gradescope's autograder zip.")
def build(folder: Path, out: Path, notebook: bool, gradescope: bool) -> None:
    """Verify an assignment and write the zip for students."""
    from numgrade.compiler.build import compile_suite
    from numgrade.gradescope.bundle import cautions, gradescope_zip
    from numgrade.release.student import student_zip
    from numgrade.release.wheel import own_wheel
    from numgrade.report.files import PRIVATE, SHARED, replacing
    from numgrade.sandbox.pool import Sandbox
    from numgrade.spec.loader import load_assignment
    from numgrade.verify.checks import verify

    assignment = load_assignment(folder)
    with Sandbox() as sandbox:
        suite = compile_suite(assignment, sandbox)
        findings = verify(assignment, suite, sandbox)
    for warning in (*findings.warnings, *(cautions(suite) if gradescope else ())):
        click.echo(f"warning: {warning}", err=True)
    if findings.errors:
        lines = [f"error: {error}" for error in findings.errors]
        click.echo("\n".join([*lines, "Nothing was built. Mend the errors first."]), err=True)
        raise SystemExit(1)

    wheel = own_wheel()
    zips = [(f"{suite.name}.zip", student_zip(assignment, suite, wheel, notebook), "for students")]
    if gradescope:
        private = "for Gradescope only: it holds the solution and the hidden cases"
        zips.append((f"{suite.name}-gradescope.zip", gradescope_zip(suite, wheel), private))
    out.mkdir(parents=True, exist_ok=True)
    for name, content, audience in zips:
        with replacing(out / name, SHARED if audience == "for students" else PRIVATE) as file:
            file.write(content)
        click.echo(f"Wrote {out / name}, {audience}.")
