from typing import Any

from django.db import migrations, models


def mark_class_accounts(apps: Any, schema_editor: Any) -> None:
    """It is not on record who has chosen a password since, so nobody is taken to have."""
    profiles = apps.get_model("projects", "Profile").objects.using(schema_editor.connection.alias)
    profiles.filter(created_in__isnull=False).update(password_handed_out=True)


class Migration(migrations.Migration):
    dependencies = [("projects", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="profile",
            name="password_handed_out",
            field=models.BooleanField(default=False, help_text="A supervisor has seen it."),
        ),
        migrations.RunPython(mark_class_accounts, migrations.RunPython.noop),
    ]
