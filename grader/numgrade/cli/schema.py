"""`grade schema`."""

import click

from numgrade.spec.jsonschema import schema_text


@click.command()
def schema() -> None:
    """Print the JSON Schema of assignment.yaml, for editors."""
    click.echo(schema_text(), nl=False)
