from typing import Any

from django.db import migrations
from django.db.models import F, Sum

from annotator.annotation import tallies


def make_room_for_documents_in_the_queue(apps: Any, _: Any) -> None:
    apps.get_model("annotation", "Vacancy").objects.update(priority=2 * F("priority"))


def count_by_document(apps: Any, _: Any) -> None:
    settled = apps.get_model("annotation", "Item").objects.filter(
        batch__number__isnull=False, status__in=["corrected", "adjudicated", "contested"]
    )
    for project in apps.get_model("projects", "Project").objects.all():
        work, parts = tallies.Tallies(), settled.filter(batch__project=project)
        for pk, characters in parts.values_list("sentence__document").annotate(Sum("characters")):
            work.count("document", pk, {"characters": characters})
        project.tallies.filter(kind="document").delete()
        tallies.add(project.pk, work)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0010_handouts")]

    operations = [
        migrations.RunPython(make_room_for_documents_in_the_queue),
        migrations.RunPython(count_by_document),
    ]
