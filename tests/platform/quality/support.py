from annotator.corpus.models import Sentence
from tests.support.sentences import record


def spans(marked):
    return record(marked)["spans"]


def id_of(text):
    return Sentence.objects.get(text=text, retired=False).pk


def offered(student, text):
    [assignment] = [each for each in student.take(50) if each["text"] == text]
    return assignment


def answer(student, marked):
    assignment = offered(student, record(marked)["text"])
    student.submit(assignment, spans(marked))
    return assignment


def skip(student, text, reason="bad_split", note=""):
    student.api.put(f"assignments/{offered(student, text)['id']}/skip/", reason=reason, note=note)


def review(reviewer, text):
    return reviewer.get(f"review/sentences/{id_of(text)}/")


def rule_on(reviewer, case, tags, **more):
    path = f"{reviewer.path}review/sentences/{case['sentence']}/"
    return reviewer.api.put(path, spans=tags, base_revision=case["base_revision"], **more)


def rule(reviewer, marked, **more):
    return rule_on(reviewer, review(reviewer, record(marked)["text"]), spans(marked), **more)


def refusal(member, method, path, **body):
    response = member.api.call(method, member.path + path, body)
    assert response.status_code == 400, response.content
    return response.json()["error"]["message"]


def page(member, path):
    response = member.api.call("GET", f"/projects/{member.id}/{path}")
    assert response.status_code == 200
    return response.content.decode()
