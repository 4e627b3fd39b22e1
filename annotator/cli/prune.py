import click

from annotator.cli.output import say
from annotator.startup import set_up_django
from models_engine.messages import Message


@click.command()
def command() -> None:
    """Remove old layers, models and exports now. A running server does so by itself."""
    set_up_django()
    from annotator.serving.database import database_refusals, prepare_database
    from annotator.upkeep.locks import upkeep_lock
    from annotator.upkeep.pruning import prune

    prepare_database()
    with upkeep_lock(), database_refusals():
        removed = prune()
    say(
        Message(
            "Removed layers: %(layers)s; models: %(models)s; exports: %(exports)s; "
            "leftover files: %(leftovers)s.",
            **{what: removed[what] for what in ("layers", "models", "exports", "leftovers")},
        )
    )
