from typing import Any

from django.db import migrations

from annotator.annotation import counting, tallies
from annotator.quality import counting as quality_counting


def count_earlier_work(apps: Any, _: Any) -> None:
    items = apps.get_model("annotation", "Item").objects
    for project in apps.get_model("projects", "Project").objects.all():
        work = counting.recount(items.filter(batch__project=project), project.assignments.all())
        grades = quality_counting.recount(project.pair_tallies.all(), project.grades.all())
        project.tallies.all().delete()
        tallies.add(project.pk, work + grades)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0002_tallies"), ("quality", "0001_initial")]

    operations = [migrations.RunPython(count_earlier_work, migrations.RunPython.noop)]
