import hashlib
from typing import Any

from django.db import migrations


def hash_tokens(apps: Any, schema_editor: Any) -> None:
    database = schema_editor.connection
    readable = apps.get_model("authtoken", "Token").objects.using(database.alias)
    hashed = apps.get_model("projects", "ApiToken").objects.using(database.alias)
    for token in readable.order_by("user_id"):
        digest = hashlib.sha256(token.key.encode()).hexdigest()
        hashed.create(user_id=token.user_id, digest=digest, created_at=token.created)
    # A plain DELETE would leave them readable in the database's files.
    if database.vendor == "sqlite":
        schema_editor.execute("PRAGMA secure_delete = ON")
        readable.all().delete()
    else:
        schema_editor.execute("TRUNCATE authtoken_token")


class Migration(migrations.Migration):
    dependencies = [("projects", "0006_api_tokens"), ("authtoken", "0004_alter_tokenproxy_options")]

    operations = [migrations.RunPython(hash_tokens)]
