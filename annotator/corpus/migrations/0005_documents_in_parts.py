from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("corpus", "0004_pending_opinions"), ("projects", "0001_initial")]

    operations = [
        migrations.AddField(
            "document",
            "project",
            models.ForeignKey("projects.project", models.CASCADE, null=True, related_name="+"),
        ),
        migrations.AddField(
            "document",
            "part_of",
            models.ForeignKey(
                "corpus.document",
                models.DO_NOTHING,
                null=True,
                related_name="further_parts",
                db_index=False,
            ),
        ),
        migrations.AddField(
            "document",
            "source",
            models.TextField(blank=True, help_text="The file, and which one inside an archive."),
        ),
        migrations.AddField(
            "document",
            "before",
            models.TextField(default="\n", help_text="The white space after the previous part."),
        ),
        migrations.AddField(
            "document",
            "sentences_count",
            models.PositiveIntegerField(default=0, help_text="In this part."),
        ),
        migrations.AddField(
            "document",
            "characters",
            models.PositiveIntegerField(default=0, help_text="Of this part's sentences."),
        ),
        migrations.AddField("document", "withdrawn", models.BooleanField(default=False)),
        migrations.AddField(
            "upload",
            "edits",
            models.PositiveIntegerField(
                default=0,
                help_text="Goes up when the domain of a document changes, or one is withdrawn.",
            ),
        ),
        migrations.AddField(
            "upload",
            "lacks_sources",
            models.BooleanField(
                default=False,
                help_text="An earlier release stored its documents without their sources.",
            ),
        ),
    ]
