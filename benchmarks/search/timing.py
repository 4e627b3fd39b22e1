"""Calls the REST API in this process."""

from collections.abc import Callable
from typing import Any

import click
from django.contrib.auth.models import User
from rest_framework.test import APIClient

from annotator.projects.models import Project
from benchmarks.search.corpus import build

ABSENT = "申城博览会"
FIXES = [
    {"text": "上海", "action": "relabel", "new_label": "ORG", "source": "person"},
    {"text": "上海", "action": "relabel", "new_label": "ORG", "source": "model"},
]


def searches(member: int) -> list[dict[str, Any]]:
    """Easy ones, then those that match little or nothing and so read the most."""
    return [
        {"text": "的"},
        {"text": "南京", "label": "ORG"},
        {"label": "PER", "source": "model"},
        {"student": member},
        {"text": "邓小平", "tagged": "otherwise"},
        {"text": ABSENT},
        {"text": ABSENT, "label": "LOC", "student": member},
        {"source": "ruling"},
        {"label": "LOC", "source": "partly-checked"},
        {"text": "的", "label": "PER"},
        {"text": "，", "tagged": "exactly"},
    ]


def measure(characters: int, clock: Callable[[], float]) -> None:
    user, _ = User.objects.get_or_create(username="search-benchmark")
    project = Project.objects.filter(memberships__user=user).first() or build(user, characters)
    client, url = APIClient(SERVER_NAME="localhost"), f"/api/v1/projects/{project.pk}"
    client.force_authenticate(user)
    client.get(f"{url}/")

    click.echo("| Search | First page, s | Its hits | Until 50 hits or the end, s |")
    click.echo("|---|---|---|---|")
    for query in searches(project.memberships.get().pk):
        began = clock()
        page = client.get(f"{url}/search/", query).json()
        first, hits = clock() - began, len(page["results"])
        total = hits
        while page["next"] and total < 50:
            page = client.get(page["next"]).json()
            total += len(page["results"])
        click.echo(f"| {query} | {first:.2f} | {hits} | {clock() - began:.2f} |")

    click.echo("\n| Fix | Sentences | Fix, s | Undo, s |\n|---|---|---|---|")
    for change in FIXES:
        began = clock()
        fix = client.post(f"{url}/fixes/", change, format="json").json()
        fixed, sentences = clock(), sum(fix["summary"]["sentences"].values())
        client.post(f"{url}/fixes/{fix['id']}/undo/")
        click.echo(f"| {change} | {sentences} | {fixed - began:.2f} | {clock() - fixed:.2f} |")
