import json
from importlib.resources import files

from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction

from annotator.annotation.services import draw_seed_batch, usual_batch_characters
from annotator.corpus.models import Upload
from annotator.exchange.services import upload_file
from annotator.projects.models import Project, Role
from annotator.workflows.projects import create_project

# Of every five articles, one is test text, one a first seed set, and three wait to be corrected.
_ROLES = [Upload.Role.TEST, Upload.Role.SEED, *[Upload.Role.CORPUS] * 3]


@transaction.atomic
def offer_demo() -> None:
    """Creates the demo project, once. Administrators supervise it."""
    if Project.objects.filter(is_demo=True).exists():
        return
    project = create_project(user=None, name="演示 Demo")
    project.is_demo, project.auto_train_characters = True, 1_000
    project.save()
    for administrator in User.objects.filter(is_superuser=True):
        project.admit(administrator, role=Role.SUPERVISOR)
    lines = (files(__package__) / "data" / "news.jsonl").read_text("utf-8").splitlines()
    for role in (Upload.Role.CORPUS, Upload.Role.SEED, Upload.Role.TEST):
        articles = [
            json.loads(line) for i, line in enumerate(lines) if _ROLES[i % len(_ROLES)] == role
        ]
        if role == Upload.Role.CORPUS:
            for article in articles:
                del article["spans"]
        content = "\n".join(json.dumps(article, ensure_ascii=False) for article in articles)
        file = SimpleUploadedFile(f"demo-{role}.jsonl", content.encode())
        upload_file(project=project, user=None, file=file, role=role)
    draw_seed_batch(project=project, user=None, characters=usual_batch_characters(project))
