import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("annotation", "0001_initial"),
        ("corpus", "0001_initial"),
        ("projects", "0002_password_handed_out"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Tally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(max_length=12)),
                ("key", models.CharField(blank=True, max_length=200)),
                ("counts", models.TextField(help_text="A JSON object of whole numbers.")),
            ],
        ),
        migrations.RemoveIndex(
            model_name="assignment",
            name="annotation__project_9c2b50_idx",
        ),
        migrations.RemoveIndex(
            model_name="mention",
            name="annotation__project_290b3a_idx",
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["project", "user", "finished_at", "id"],
                name="annotation__project_77997f_idx",
            ),
        ),
        migrations.AddIndex(
            model_name="assignment",
            index=models.Index(
                fields=["project", "state", "finished_at"], name="annotation__project_a8a0c7_idx"
            ),
        ),
        migrations.AddIndex(
            model_name="item",
            index=models.Index(fields=["status", "id"], name="annotation__status_ac897e_idx"),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                fields=["kind", "author", "id", "item"], name="annotation__kind_11edbb_idx"
            ),
        ),
        migrations.AddField(
            model_name="tally",
            name="project",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="tallies",
                to="projects.project",
            ),
        ),
        migrations.AddIndex(
            model_name="tally",
            index=models.Index(
                fields=["project", "kind", "key"], name="annotation__project_d7c355_idx"
            ),
        ),
    ]
