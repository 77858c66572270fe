"""The commands, by name. Each imports the library only when it runs, so that `--help` is quick."""

from typing import Annotated

import typer

from kinegrade.cli import compare, consensus, evaluate, models, recordings, simulate

app = typer.Typer(
    help="Measure and grade gait and finger tapping from a phone video, on this machine.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": str.lower},
)
app.command()(recordings.demo)
app.command()(recordings.assess)
app.command()(recordings.track)
app.command()(consensus.consensus)
app.command()(evaluate.evaluate)
app.command()(models.train)
app.command()(models.predict)
app.command()(simulate.simulate)
app.command()(compare.compare)

weights = typer.Typer(help="The tracking networks' weights.", no_args_is_help=True)
weights.command()(recordings.fetch)
app.add_typer(weights, name="weights")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("kinegrade"))
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Typer needs a function to hold the options that come before a command."""
