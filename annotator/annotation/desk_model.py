"""The model of the quick path, as the web server uses it."""

from functools import lru_cache

from annotator.annotation.models import DeskModel
from annotator.common.files import in_home
from annotator.projects.models import Project
from annotator.tagging.models import Highlighting
from models_engine.loading import load_tagger
from models_engine.messages import Refusal
from models_engine.method.desk_model import MOST_SEED_CHARACTERS
from models_engine.method.held_out import ONE_IN
from models_engine.tagger import Tagger

DESK = "desk"
"""The source of its highlights, and the folder of its files, which no backup needs."""


def is_wanted(project: Project, highlighting: Highlighting) -> bool:
    """Not where the supervisor decides on the model, nor once the full runs know more."""
    learns = project.auto_train_characters and project.live_policy == Project.LivePolicy.BEST
    live = highlighting.layer.version
    learnt = live.seed_characters if live else 0
    is_outgrown = learnt - learnt // ONE_IN > MOST_SEED_CHARACTERS
    return bool(learns) and not (highlighting.pinned or is_outgrown)


def desk_tagger(model: DeskModel) -> Tagger | None:
    """None if its files are gone, as after a restore."""
    slot = _slot(model.project_id)
    if not (tagger := slot.get(model.folder)) and model.folder:
        try:
            tagger = load_tagger(in_home(model.folder))
        except (Refusal, OSError):
            return None
        # Windows cannot delete the older one's files while it is loaded.
        slot.clear()
        slot[model.folder] = tagger
    return tagger


@lru_cache(maxsize=16)
def _slot(project_id: int) -> dict[str, Tagger]:
    return {}
