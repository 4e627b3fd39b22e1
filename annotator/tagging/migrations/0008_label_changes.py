from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tagging", "0007_named_and_kept_versions"),
    ]

    operations = [
        migrations.AddField(
            model_name="wordlistfile",
            name="naming",
            field=models.PositiveIntegerField(
                default=0, help_text="The version of the labels' names that its lines use."
            ),
        ),
    ]
