import django.core.validators
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("projects", "0007_hash_earlier_tokens"),
    ]

    operations = [
        migrations.AddField(
            model_name="label",
            name="description",
            field=models.CharField(blank=True, help_text="Students see it.", max_length=500),
        ),
        migrations.AddField(
            model_name="label",
            name="preset",
            field=models.CharField(
                blank=True,
                help_text="A scheme's label, whose texts stand in for empty ones.",
                max_length=40,
            ),
        ),
        migrations.AddField(
            model_name="project",
            name="label_changes",
            field=models.JSONField(default=list, editable=False, help_text="Only ever added to."),
        ),
        migrations.AlterField(
            model_name="label",
            name="name",
            field=models.CharField(
                max_length=40,
                validators=[
                    django.core.validators.RegexValidator(
                        "\\A(?!O\\Z)\\w[\\w.\\-]*(?: [\\w.\\-]+)*\\Z",
                        "A label has only letters, digits, spaces, dots and hyphens, and is not “O”.",
                    )
                ],
            ),
        ),
    ]
