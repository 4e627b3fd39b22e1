"""What a job sets going when it has succeeded."""

from annotator.annotation.jobs import Draw, GiveDocuments, Replace, select_again
from annotator.brought.bringing import Bring
from annotator.concordance.queuing import QueueSentences
from annotator.entities.importing import import_register_of
from annotator.exchange.importing import Import, RemoveUpload
from annotator.jobs.kinds import JobKind
from annotator.jobs.models import Job
from annotator.names.following import CountNames, count_ahead
from annotator.quality.resettling import Resettle
from annotator.quality.sending_back import AskAboutLabel, SendBack
from annotator.relabelling.merging import MergeLabels
from annotator.relabelling.splitting import SplitLabel
from annotator.slow import services as slow
from annotator.slow.scoring import Scores
from annotator.slow.tagging import Tagging
from annotator.training import services as training
from annotator.training.adopting import Adopt
from annotator.training.desk_training import review_desk_model
from annotator.training.publishing import MODELS_LANE, RefreshHighlights, RemoveModel, Rescore
from annotator.training.run import TrainingRun
from annotator.training.surveying import survey_after
from annotator.upkeep.pruning import prune_after_training

_MAY_CHANGE_THE_LESSONS = {
    kind.name
    for kind in (
        Import,
        Draw,
        GiveDocuments,
        QueueSentences,
        SendBack,
        AskAboutLabel,
        Resettle,
        MergeLabels,
        SplitLabel,
        Rescore,
        RefreshHighlights,
        Adopt,
        RemoveModel,
    )
}


def follow(job: Job) -> None:
    """Runs in the transaction that ends the job, with the project locked."""
    project = job.project
    if project.hidden:
        return
    if job.result.get("went_live"):
        select_again(project=project)
    if job.lane != MODELS_LANE:
        training.replace_lost_models(project=project)
    if job.kind == TrainingRun.name:
        prune_after_training(project)
    if job.kind in _MAY_CHANGE_THE_LESSONS:
        review_desk_model(project=project)
    if job.kind == Import.name and any(f["format"] == "tei" for f in job.result.get("files", ())):
        import_register_of(project.uploads.get(pk=job.params["upload"]))
    if job.kind in (Import.name, RemoveUpload.name, Draw.name):
        survey_after(job)
    if job.kind != CountNames.name:
        count_ahead(project=project)
    match job.kind:
        case (
            Draw.name
            | GiveDocuments.name
            | Replace.name
            | QueueSentences.name
            | SendBack.name
            | AskAboutLabel.name
        ):
            slow.read_ahead(project=project)
        case Import.name if job.result.get("new_labels"):
            training.follow_rules(project=project)
        case SplitLabel.name if job.params["moved"] and project.auto_train_characters:
            training.rescore(project=project)
            training.train_if_possible(project=project)
        case Resettle.name | MergeLabels.name | SplitLabel.name:
            training.rescore(project=project)
            training.train_if_due(project=project)
            slow.read_ahead(project=project)
        case RefreshHighlights.name | Rescore.name | RemoveModel.name:
            slow.follow_scores(project=project)
    kind = JobKind.by_name[job.kind]
    if issubclass(kind, TrainingRun):
        slow.follow_scores(project=project)
    elif issubclass(kind, Bring | Adopt):
        slow.read_ahead(project=project)
        slow.follow_scores(project=project)
    elif issubclass(kind, Tagging) and job.params["teaches"]:
        training.train_if_possible(project=project)
    elif issubclass(kind, Scores | Tagging):
        slow.advance(project=project)
