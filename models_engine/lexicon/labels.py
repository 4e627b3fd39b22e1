"""Finds, among a project's labels, the ones that mean what the dictionary's name flags mean."""

from collections.abc import Sequence

DEFAULT_LABELS = ("PER", "LOC", "ORG")

NAME_FLAGS = {"nr": "PER", "nrfg": "PER", "nrt": "PER", "ns": "LOC", "nt": "ORG"}
"""The parts of speech that mark names."""

_EQUIVALENTS = {
    "PER": "per person persons people per.nam person_name pers pn nr nh name 人名 人物 姓名 人",
    "LOC": "loc location locations place places loc.nam gpe gpe.nam ln ns address addr "
    "地名 地点 地點 地址 地方",
    "ORG": "org organization organisation organizations organisations org.nam org_name on nt ni "
    "institution company 机构名 機構名 机构 機構 组织机构 組織機構 组织机构名 组织名 组织 組織",
}


def equivalent_label(label: str, labels: Sequence[str]) -> str | None:
    """The one of `labels` that stands for `label`, if there is one."""
    if label in labels:
        return label
    by_spelling = {known.casefold(): known for known in reversed(labels)}
    spelling = label.casefold()
    group = next((words for words in _EQUIVALENTS.values() if spelling in words.split()), "")
    return next((by_spelling[s] for s in (spelling, *group.split()) if s in by_spelling), None)
