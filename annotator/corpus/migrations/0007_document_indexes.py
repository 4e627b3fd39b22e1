import django.db.models.deletion
import django.db.models.functions.comparison
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("corpus", "0006_describe_earlier_documents"),
        ("projects", "0003_guideline_seen"),
    ]

    operations = [
        migrations.AlterField(
            model_name="document",
            name="project",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="projects.project"
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                models.F("project"),
                django.db.models.functions.comparison.Coalesce(
                    "follows", "id", output_field=models.BigIntegerField()
                ),
                models.F("id"),
                condition=models.Q(("part_of", None)),
                name="document_order",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("part_of__isnull", False)),
                fields=["part_of", "sentences_count", "characters"],
                name="document_parts",
            ),
        ),
        migrations.AddIndex(
            model_name="document",
            index=models.Index(
                condition=models.Q(("withdrawn", True)),
                fields=["project", "withdrawn", "part_of", "sentences_count", "characters"],
                name="documents_withdrawn",
            ),
        ),
    ]
