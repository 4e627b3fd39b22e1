"""Invented sentences whose entities can be learnt from their spelling and their context."""

import random

from models_engine.scoring.checked import checked_spans
from models_engine.scoring.counts import score
from models_engine.text.records import Record
from models_engine.text.spans import Span, spans_from_json
from tests.support.sentences import record

LABELS = ["人物", "药品", "Unused", "型号", "LOC"]
FRAMES = [
    "医生{人物}建议服用{药品}。",
    "{人物}在{LOC}买了{型号}手机",
    "从{LOC}运来的{药品}已经卖完",
    "今天天气很好，大家都出门散步。",
]


def invented(count, seed, frames=FRAMES):
    chance = random.Random(seed)

    def spelt(*alphabets):
        return "".join(map(chance.choice, alphabets))

    names = {
        "人物": lambda: spelt("王李张赵", "晓文志海秀", "岚峰华英杰"),
        "药品": lambda: spelt("甲乙丙氯", "芬唑胺酮", "林定松", "片丸散"),
        "型号": lambda: spelt("XKZ", "123456789", "0123456789", "abc"),
        "LOC": lambda: chance.choice(["南京", "广州", "沈阳", "乌鲁木齐", "兰州"]),
    }
    records = []
    for _ in range(count):
        record = Record("")
        for part in chance.choice(frames).replace("}", "{").split("{"):
            start = len(record.text)
            record.text += names[part]() if part in names else part
            if part in names:
                record.spans.append(Span(start, len(record.text), part))
        records.append(record)
    return records


NESTED_LABELS = ["疾病", "症状", "部位", "药品", "过敏源"]
ORGANS = ["肺", "肝", "胃", "肾脏", "心肌", "关节", "支气管", "胆囊"]


def invented_nested(count, seed):
    """Up to three deep, and with two labels on one extent. Half the sentences are flat."""
    chance, records = random.Random(seed), []
    for _ in range(count):
        organ, drug = f"[部位 {chance.choice(ORGANS)}]", chance.choice(["青霉素", "头孢", "磺胺"])
        marked = chance.choice(
            [
                f"患者有[疾病 {organ}{chance.choice('炎癌')}]病史。",
                f"入院时出现[症状 [疾病 {organ}炎]性疼痛]。",
                f"他对[药品 [过敏源 {drug}]]过敏。",
                f"医生检查了{organ}。",
                f"今天复查[部位 {chance.choice(['肺', '甲状腺', '胰腺'])}]。",
                f"他得了[疾病 {chance.choice(['感冒', '糖尿病', '高血压'])}]。",
            ]
        )
        row = record(f"{chance.randrange(1000)}床：{marked}")
        records.append(Record(row["text"], spans_from_json(row["spans"])))
    return records


def f_on(tagger, records):
    predicted = tagger.tag([record.text for record in records])
    return score([record.spans for record in records], predicted).overall.f


def before_adding(records, *labels):
    """The records as people would have tagged them without these labels."""
    return [
        Record(r.text, checked_spans(r.spans, labels), unchecked_labels=frozenset(labels))
        for r in records
    ]
