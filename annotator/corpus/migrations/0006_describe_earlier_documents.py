"""What the rows alone can tell. A job reads the rest from the kept uploads."""

from typing import Any

from django.db import migrations
from django.db.models import Count, OuterRef, Subquery, Sum
from django.db.models.functions import Coalesce

from annotator.common.bulk import chunks
from annotator.corpus.naming import name_for


def describe(apps: Any, editor: Any) -> None:
    live = apps.get_model("corpus", "Sentence").objects.filter(retired=False)
    own = live.filter(document=OuterRef("pk")).values("document")
    for upload in apps.get_model("corpus", "Upload").objects.all():
        if not upload.documents.update(
            project=upload.project_id,
            source=upload.name,
            sentences_count=Coalesce(Subquery(own.annotate(n=Count("*")).values("n")), 0),
            characters=Coalesce(Subquery(own.annotate(n=Sum("length")).values("n")), 0),
        ):
            continue
        rows = upload.documents.values_list("follows", "pk", "name", "meta").iterator()
        changes, count, whole_id, last_name = [], 0, None, ""
        for _, pk, name, meta in sorted((follows or row[0], *row) for follows, *row in rows):
            if name and name == last_name:
                changes.append((name, whole_id, pk))
                continue
            count, whole_id, last_name = count + 1, pk, name
            if not name:
                changes.append((name_for(None, meta, upload.name, count), None, pk))
        with editor.connection.cursor() as cursor:
            for chunk in chunks(changes):
                cursor.executemany(
                    "UPDATE corpus_document SET name = %s, part_of_id = %s WHERE id = %s", chunk
                )
        upload.lacks_sources = True
        upload.documents_count = count if upload.published else upload.documents_count
        upload.save()


class Migration(migrations.Migration):
    dependencies = [("corpus", "0005_documents_in_parts")]

    operations = [migrations.RunPython(describe, migrations.RunPython.noop)]
