import click

from annotator.cli.output import translated
from annotator.startup import set_up_django
from models_engine.messages import Message


@click.command()
@click.option("--strict", is_flag=True, help="Exit with 1 after a warning too.")
def command(strict: bool) -> None:
    """Check the installation, and say what to do. Exits with 1 if there is a problem."""
    set_up_django()
    from annotator.upkeep.doctor.examining import examine
    from annotator.upkeep.doctor.findings import OK, PROBLEM, WARNING

    marks = {
        OK: (Message("OK"), "green"),
        WARNING: (Message("Warning"), "yellow"),
        PROBLEM: (Message("Problem"), "red"),
    }
    levels = set()
    for level, message in examine():
        title, colour = marks[level]
        click.echo(f"{click.style(f'[{translated(title)}]', colour)} {translated(message)}")
        levels.add(level)
    if PROBLEM in levels or (strict and WARNING in levels):
        raise SystemExit(1)
