"""The ``zhuanming`` command. Each subcommand is the ``command`` of the module of its name."""

import io
import sys
from importlib import import_module

import click

from annotator.cli.help_text import translate_click, with_translated_help
from annotator.cli.output import explained, translated
from annotator.windows import require_cpp_runtime
from models_engine.messages import Refusal

COMMANDS = (
    "serve", "worker", "backup", "restore", "doctor", "prune", "manage",
    "convert", "train", "tag", "score", "simulate",
)  # fmt: skip


class LazyCommands(click.Group):
    """Imports only the command that is asked for: Django and Numba each take a second to load."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        return with_translated_help(import_module(f"annotator.cli.{cmd_name}").command)

    def invoke(self, ctx: click.Context) -> object:
        try:
            require_cpp_runtime()
            return super().invoke(ctx)
        except Refusal as refusal:
            raise click.ClickException(translated(refusal.message)) from None
        except BrokenPipeError:
            raise
        except OSError as error:
            raise click.ClickException(translated(explained(error))) from None


@click.group(cls=LazyCommands)
@click.version_option(package_name="zhuanming")
def cli() -> None:
    """Build Chinese named-entity corpora with as little human work as possible."""


def main() -> None:
    # Windows would write redirected output in its legacy code page.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", newline="\n", errors="backslashreplace")
    translate_click()
    with_translated_help(cli)(prog_name="zhuanming")
