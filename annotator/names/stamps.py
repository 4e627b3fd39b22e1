"""Notices what changes the tags of many sentences at once, whichever code has done it.

That is a new layer or overlay, an import or its undoing, other labels, and a withdrawn document.
Changes to single sentences are noted where they happen, in `annotation.changes`.
"""

import hashlib
from collections import defaultdict
from typing import Any

from django.db.models import Max

from annotator.corpus.models import Sentence
from annotator.corpus.selectors import blocks_of, withdrawn_parts
from annotator.projects import naming
from annotator.projects.models import Project
from annotator.tagging.models import OverlayTags
from annotator.tagging.selectors import live_layer


def stamp_of(*facts: Any) -> str:
    return hashlib.blake2b(repr(facts).encode(), digest_size=16).hexdigest()


class Stamps:
    def __init__(self, project: Project) -> None:
        project.refresh_from_db(fields=["nested"])
        self._project, layer = project, live_layer(project)
        now = naming.active()
        labels = sorted(map(now.code, project.in_force())) + [str(now.version)] * bool(now.version)
        self._everywhere = stamp_of(layer.pk, layer.overlays, layer.beaten_uploads, labels)
        self._overlays = OverlayTags.objects.filter(
            version__in=[overlay["version"] for overlay in layer.overlays]
        )
        uploads = project.uploads.filter(published=True).annotate(last_block=Max("blocks"))
        columns = ("pk", "builds_on", "missing_rows", "edits", "last_block")
        self._uploads = sorted(uploads.values_list(*columns))
        last_overlay = self._overlays.aggregate(last=Max("id"))
        self.whole = stamp_of(self._everywhere, self._uploads, last_overlay)
        """It changes whenever one of `by_block` does."""

    def by_block(self) -> dict[int, str]:
        imports = defaultdict(list)
        for pk, builds_on, missing_rows, _, _ in self._uploads:
            for touched in (pk, *builds_on):
                imports[touched].append((pk, bool(missing_rows)))
        overlays = dict(self._overlays.values_list("block").annotate(Max("id")))
        withdrawn = defaultdict(list)
        hidden = Sentence.objects.filter(document__in=withdrawn_parts(self._project).values("pk"))
        for block, part in sorted(hidden.values_list("block", "document").distinct()):
            withdrawn[block].append(part)
        return {
            pk: stamp_of(self._everywhere, imports[upload], overlays.get(pk), withdrawn[pk])
            for pk, upload in blocks_of(self._project).values_list("pk", "upload")
        }
