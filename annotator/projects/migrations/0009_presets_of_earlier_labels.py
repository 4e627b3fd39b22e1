from typing import Any

from django.db import migrations

_USUAL = {"PER": ("person", "人名"), "LOC": ("place", "地名"), "ORG": ("organisation", "机构名")}


def give_presets(apps: Any, _: Any) -> None:
    """Their Chinese titles now follow the reader's language, not the creator's."""
    labels = apps.get_model("projects", "Label").objects
    for name, (preset, title) in _USUAL.items():
        labels.filter(name=name).update(preset=preset)
        labels.filter(name=name, title=title).update(title="")


class Migration(migrations.Migration):
    dependencies = [("projects", "0008_label_changes")]

    operations = [migrations.RunPython(give_presets, migrations.RunPython.noop)]
