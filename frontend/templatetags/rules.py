from typing import Any

from django import template
from django.utils.translation import gettext_lazy as _

from annotator.projects.models import Project
from annotator.tagging.list_files import word_lists_of
from annotator.tagging.rule_settings import rule_labels, settings_of
from annotator.training.rules import offered_patterns
from models_engine.lexicon.word_lists import LARGEST_FILE

register = template.Library()

RULE_TYPES = {
    "person": (_("Persons"), "李白"),
    "place": (_("Countries, regions and towns"), "南京"),
    "landform": (_("Mountains, rivers and lakes"), "黄山"),
    "site": (_("Buildings and parks"), "少林寺"),
    "organisation": (_("Other organisations"), "中国作协"),
    "company": (_("Companies"), "中国银行"),
    "government": (_("Government bodies"), "教育部"),
    "school": (_("Schools and universities"), "北京大学"),
    "position": (_("Positions and offices"), "副总经理"),
    "day": (_("Days and years in words"), "昨天"),
    "date": (_("Dates"), "1998年5月4日"),
    "time": (_("Times of day"), "下午3点"),
    "percentage": (_("Percentages"), "35%"),
    "money": (_("Sums of money"), "300万元"),
    "measure": (_("Measures"), "五公里"),
    "phone": (_("Telephone numbers"), "010-12345678"),
    "number": (_("Other numbers"), "三百"),
    "email": (_("Email addresses"), "li@example.org"),
    "url": (_("Web addresses"), "www.example.org"),
}


@register.inclusion_tag("frontend/parts/name_sources.html", takes_context=True)
def name_sources(context: template.Context, project: Project) -> dict[str, Any]:
    """Word lists, patterns and the rules' labels, for any of a supervisor's pages."""
    types = [
        row | dict(zip(("title", "example"), RULE_TYPES[row["type"]], strict=True))
        for row in rule_labels(project)
    ]
    return {
        "api": context["api"],
        "label_names": project.label_names(),
        "word_lists": word_lists_of(project),
        "largest_file": LARGEST_FILE,
        "patterns": project.patterns.all(),
        "offered": offered_patterns(project),
        "types": types,
        "learnt": list(settings_of(project).survey.get("names", ())),
        "has_choices": any(row["label"] != row["proposed"] for row in types),
    }
