"""Finds, among a project's labels, the ones that mean what another's types mean."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from models_engine.text.folding import fold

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


def label_spelling(label: str) -> str:
    """Equal for labels that a file could not keep apart."""
    return label.casefold().replace(" ", "_")


def labels_typed(text: str) -> list[str]:
    """“Job title” is one label. “PER LOC ORG” and “人名 地名” can only be several."""
    labels = []
    for words in map(str.split, re.split(r"[,，;；、\t\r\n]", text)):
        usual = {equivalent_label(word, DEFAULT_LABELS) for word in words if word == word.upper()}
        labels += words if len(words) < 2 or len(usual - {None}) > 1 else [" ".join(words)]
    return labels


def equivalent_label(label: str, labels: Sequence[str]) -> str | None:
    """The one of `labels` that is another spelling of `label`. `propose_labels` also guesses."""
    if label in labels:
        return label
    by_spelling = {label_spelling(known): known for known in reversed(labels)}
    spelling = label_spelling(label)
    group = next((words for words in _EQUIVALENTS.values() if spelling in words.split()), "")
    return next((by_spelling[s] for s in (spelling, *group.split()) if s in by_spelling), None)


class _Meaning(NamedTuple):
    spellings: str
    """As `_plain` leaves them, the surest first."""
    served_by: str = ""
    """The meanings whose labels will do for it, the best first. Its own leads unless named."""


_MEANINGS = {
    "person": _Meaning(
        "per person people pers pn nr nh psn human personal 人 人物 姓名 人物姓名 名字 name "
        "character figure 角色 历史人物 人员"
    ),
    "place": _Meaning("place ns toponym geo 地 地方 地理 地域", "territory place location address"),
    "location": _Meaning(
        "loc location ln 地点 位置 地理位置 地理实体 处所", "place territory address"
    ),
    "territory": _Meaning(
        "gpe region 地区 行政区 行政区划 政区 地缘政治实体", "place location address"
    ),
    "address": _Meaning("address addr 地址 住址", "location place territory"),
    "country": _Meaning("country nation 国家 国", "territory place location address"),
    "city": _Meaning("city 城市", "territory place location address"),
    "province": _Meaning("province stateorprovince 省份", "territory place location address"),
    "landform": _Meaning(
        "landform 山川 山水 自然地理 自然地", "location scene place address territory"
    ),
    "site": _Meaning(
        "site fac facility building 设施 建筑 建筑物 场所", "scene location place address territory"
    ),
    "scene": _Meaning(
        "scene attraction sight landmark scenicspot 景点 景区 名胜 旅游景点", "site location place"
    ),
    "organisation": _Meaning(
        "org organization organisation on nt ni institution 机构 组织机构 组织 单位 团体 机构团体 "
        "工作单位 组织团体"
    ),
    "company": _Meaning("company corporation corp com firm enterprise 公司 企业", "organisation"),
    "government": _Meaning(
        "government gov govt 政府 政府机构 政府部门 政府机关 机关 官署", "organisation"
    ),
    "school": _Meaning("school university college 学校 院校 高校 大学 毕业院校", "organisation"),
    "position": _Meaning(
        "position jobtitle job ofi office officialtitle official post title 职位 职务 官职 职官 官 "
        "官衔 职衔 头衔 职称"
    ),
    "date": _Meaning("date dat 日期 年月日", "time"),
    "time": _Meaning("time tim timex tmp t 时间 时刻 时间词 时间表达式", "date"),
    "day": _Meaning("day 相对时间", "date time"),
    "number": _Meaning("number num cardinal numeral 数字 数词 数值 数目 基数"),
    "money": _Meaning("money currency price monetary 金额 货币 钱数 价格 金钱"),
    "percentage": _Meaning("percentage percent pct 百分比 百分数 百分率 比例"),
    "measure": _Meaning("measure measurement quantity metric 度量 度量衡 数量 计量 数量词"),
    "phone": _Meaning(
        "phone telephone tel mobile phonenumber 电话 电话号码 手机号 手机号码 联系电话"
    ),
    "email": _Meaning("email mail emailaddress 邮箱 电子邮箱 电子邮件 电邮 邮件地址"),
    "url": _Meaning("url website link 网址 链接"),
    "work": _Meaning("work workofart nw 作品 文艺作品"),
    "book": _Meaning("book booktitle 书 书籍 图书 典籍 文献 著作 篇 书篇", "work"),
    "film": _Meaning("film movie 电影 影片 影视 影视作品", "work"),
    "game": _Meaning("game 游戏", "work"),
    "song": _Meaning("song music 歌 歌曲 音乐", "work"),
    "law": _Meaning("law 法律 法规 法律法规"),
    "product": _Meaning("product prod 产品 商品"),
    "event": _Meaning("event evt 事件"),
    "ethnicity": _Meaning("ethnicity race ethnicgroup norp 民族 族 族群 种族"),
    "language": _Meaning("language lang 语言"),
    "disease": _Meaning("disease dis illness 疾病 病 病症"),
    "drug": _Meaning("drug dru medicine medication 药 药物 药品"),
}
_MARKS = re.compile(r"[\W_]+")
_SAYS_NAME = re.compile(r"(?<=.)(?:names?|nam|explicit|名称|名字|名|实体|s)$")
_BIBLIOGRAPHIC = {"author", "publisher", "journal"}


def propose_labels(
    types: Sequence[str], labels: Sequence[str], titles: Mapping[str, str] | None = None
) -> dict[str, str | None]:
    """For each of another tagger's types, the label that its spans most likely deserve, or None.

    `titles` are what some of the labels are called on the page.
    """
    meant = label_meanings(labels, titles)
    by_spelling = {_plain(label): label for label in reversed(labels)}
    claimed = {_meaning(name)[0] for name in types}

    def label_for(name: str) -> str | None:
        if name in labels:
            return name
        meaning, _ = _meaning(name)
        served_by = _MEANINGS[meaning].served_by.split() if meaning else []
        if meaning not in served_by:
            if _plain(name) in by_spelling:
                return by_spelling[_plain(name)]
            served_by.insert(0, meaning)
        if meaning == "organisation":
            # A project with one sort of organisation has mostly those in its text.
            sorts = [sort for sort in meant if _MEANINGS[sort].served_by == meaning]
            served_by += sorts if len(sorts) == 1 and sorts[0] not in claimed else []
        return next((meant[each] for each in served_by if each in meant), None)

    return {name: label_for(name) for name in types}


def label_meanings(
    labels: Sequence[str], titles: Mapping[str, str] | None = None
) -> dict[str, str]:
    """By meaning, such as "person" or "book", the label whose name or title says it best."""
    found = []
    for label in labels:
        meaning, rank = _meaning((titles or {}).get(label, ""))
        meaning, rank = (meaning, rank) if meaning else _meaning(label)
        is_of_a_book = _plain(label) == "title" and _BIBLIOGRAPHIC & set(map(_plain, labels))
        found.append((rank, "book" if is_of_a_book else meaning, label))
    best_last = sorted(found, key=lambda entry: entry[0])[::-1]
    return {meaning: label for _, meaning, label in best_last if meaning}


def _plain(name: str) -> str:
    return _MARKS.sub("", fold(name))


def _meaning(name: str) -> tuple[str, int]:
    """With the spelling's rank. "Person-Name" and "人名" are read as "person" and "人"."""
    for spelling in (_plain(name), _SAYS_NAME.sub("", _plain(name))):
        for meaning, (spellings, _) in _MEANINGS.items():
            if spelling in spellings.split():
                return meaning, spellings.split().index(spelling)
    return "", 0
