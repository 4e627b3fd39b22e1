from tests.support.sentences import record


def story(name, count=6, hero="张三", **meta):
    """Its sentences are all its own, and begin with its name."""
    text = "".join(f"{name}第{day}天，{hero}去了南京。" for day in range(count))
    return {"text": text, "title": name, **meta}


def tagged(text):
    marked = text
    for name, label in (("张三", "PER"), ("李四", "PER"), ("南京", "LOC")):
        marked = marked.replace(name, f"[{label} {name}]")
    return record(marked)["spans"]


def ids_of(project):
    return {row["name"]: row["id"] for row in project.get("documents/?page_size=500")["results"]}


def give(project, names, member=None, **terms):
    ids = ids_of(project)
    who = {"member": member.member_id} if member else {}
    terms = {"overlap_share": 0} | terms
    return project.run("seed-sets/", documents=[ids[name] for name in names], **who, **terms)


def correct_all(member, most=1_000):
    """Gives the texts, in the order in which they came."""
    texts = []
    while len(texts) < most and (rows := member.take(min(most - len(texts), 50))):
        for row in rows:
            member.submit(row, tagged(row["text"]))
        texts += [row["text"] for row in rows]
    return texts


def sentences(*stories):
    return [f"{text}。" for each in stories for text in each["text"].split("。")[:-1]]
