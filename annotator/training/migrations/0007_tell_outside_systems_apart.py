from itertools import count
from typing import Any

from django.db import migrations


def number_namesakes(apps: Any, _: Any) -> None:
    systems = apps.get_model("training", "System").objects
    outside = list(
        systems.filter(kind="outside").order_by("pk").values_list("pk", "project", "name")
    )
    taken = {(project, name.casefold()) for _, project, name in outside}
    seen = set()
    for pk, project, name in outside:
        if (project, name.casefold()) in seen:
            names = (f"{name[:90]} ({number})" for number in count(2))
            name = next(each for each in names if (project, each.casefold()) not in taken)
            systems.filter(pk=pk).update(name=name)
            taken.add((project, name.casefold()))
        seen.add((project, name.casefold()))


class Migration(migrations.Migration):
    dependencies = [("training", "0006_label_maps")]

    operations = [migrations.RunPython(number_namesakes, migrations.RunPython.noop)]
