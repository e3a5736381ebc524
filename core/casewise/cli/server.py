"""Commands that keep running."""

from typing import Annotated

from typer import Option, Typer

from casewise.cli.options import workspace
lazy from casewise.ui import server
lazy from casewise.workbench.example import add_example

app = Typer()


@app.command()
def serve(
    port: Annotated[int | None, Option(help="By default 8501, or the next free port.")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    example: Annotated[bool, Option("--example", help="Add the simulated example.")] = False,
    example_if_empty: Annotated[
        bool, Option("--example-if-empty", help="Add it only to an empty database.")
    ] = False,
) -> None:
    """Open the workbench."""
    if example or example_if_empty:
        add_example(workspace(), only_if_empty=not example)
    server.serve(host, port)
