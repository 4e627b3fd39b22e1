"""A language model as a `Tagger`. Each sentence is a request, so none can sway another's tags."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from models_engine import storage
from models_engine.label_mapping import LabelMap, label_map_for
from models_engine.llm import ENGINE
from models_engine.llm.answers import Reading, read_answer
from models_engine.llm.client import Outage, complete
from models_engine.llm.endpoints import Endpoint
from models_engine.llm.examples import Examples
from models_engine.llm.ledger import Ledger, Question
from models_engine.llm.prompt import FORMATS, Prompt
from models_engine.messages import Refusal
from models_engine.tagger import Analysis
from models_engine.text.spans import Span

_TRIAL = "林晓舟昨天到了杭州。"
_LONGEST_ANSWER = 4_000


@dataclass(eq=False)
class LanguageModelTagger:
    """For one thread."""

    endpoint: Endpoint
    prompt: Prompt
    examples: Examples
    ledger: Ledger
    label_map: LabelMap = field(default_factory=dict)
    """For labels that it answers with, though it was asked for others."""
    answer_format: str = FORMATS[0]
    report: Callable[[float], None] = lambda _: None
    counts: Counter[str] = field(default_factory=Counter)
    """Of all that it has read, cached answers included."""

    @property
    def labels(self) -> list[str]:
        return list(self.prompt.titles)

    def find_answer_format(self) -> None:
        """Tries the endpoint on an invented sentence, from the strictest format down."""
        for self.answer_format in FORMATS:
            if self._accepts_trial():
                return
        raise self._rejects_everything()

    def attempt(self, texts: Sequence[str]) -> list[list[Span] | None]:
        distinct = [text for text in dict.fromkeys(texts) if text.strip()]
        contents = self._answers(distinct)
        if set(contents.values()) == {None} and not self._accepts_trial():
            raise self._rejects_everything()
        readings = {text: self._read(text, content) for text, content in contents.items()}
        for reading in readings.values():
            self.counts += reading.counts
        return [readings[text].spans if text in readings else [] for text in texts]

    def tag(self, texts: Sequence[str]) -> list[list[Span]]:
        return [spans or [] for spans in self.attempt(texts)]

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        return list(map(Analysis, self.tag(texts)))

    def save(self, folder: Path) -> None:
        with storage.atomic_folder(folder) as draft:
            storage.write_manifest(draft, ENGINE, labels=self.labels, label_map=self.label_map)

    @classmethod
    def load(cls, folder: Path) -> LanguageModelTagger:
        """A folder that came from elsewhere must not decide where text is sent."""
        raise Refusal("A language model is not kept in a folder. Name it as endpoint:NAME.")

    def _accepts_trial(self) -> bool:
        question, contents = self._question(_TRIAL, with_examples=False), dict[str, str | None]()
        while not contents:
            self._ask([question], contents, is_trial=True)
        return contents[_TRIAL] is not None

    def _rejects_everything(self) -> Refusal:
        return Refusal(
            "The endpoint “%(name)s” rejects even a short sentence. The guideline may be too long "
            "for the model, or the administrator's options or model name may be wrong.",
            name=self.endpoint.name,
        )

    def _answers(self, texts: Sequence[str]) -> dict[str, str | None]:
        contents: dict[str, str | None] = {}
        waiting: list[Question] = []
        for number, text in enumerate(texts, 1):
            question = self._question(text)
            if (known := self.ledger.recall(question)) is None:
                waiting.append(question)
            else:
                contents[text] = known
            while waiting and (len(waiting) == self.endpoint.parallel or number == len(texts)):
                self.report(len(contents) / len(texts))
                self._ask(waiting, contents)
                waiting = [question for question in waiting if question.text not in contents]
        return contents

    def _ask(
        self, questions: list[Question], contents: dict[str, str | None], *, is_trial: bool = False
    ) -> None:
        """Adds to `contents` the answers that come."""
        booked: list[Question] = []
        for question in questions:
            try:
                self.ledger.reserve(question)
            except Refusal:
                if not booked:
                    raise
                break  # These may cost less than was booked, and leave room for the rest.
            booked.append(question)
        with ThreadPoolExecutor(len(booked)) as pool:
            replies = [pool.submit(complete, self.endpoint, question.body) for question in booked]
        problems = []
        for question, future in zip(booked, replies, strict=True):
            if problem := future.exception():
                problems.append(problem)
                if not (isinstance(problem, Outage) and problem.may_cost):
                    self.ledger.refund(question.most_tokens)
                continue
            content, tokens = future.result()
            self.ledger.refund(0 if tokens is None else question.most_tokens - tokens)
            reading = Reading(None) if is_trial else self._read(question.text, content)
            self.ledger.record(question, content, reading)
            contents[question.text] = content
        outages = [problem for problem in problems if isinstance(problem, Outage)]
        if lasting := [problem for problem in problems if problem not in outages]:
            raise lasting[0]
        if outages:
            self.ledger.pause(max(outages, key=lambda outage: outage.asked_pause))

    def _question(self, text: str, *, with_examples: bool = True) -> Question:
        examples, options = self.examples.like(text) if with_examples else [], self.endpoint.options
        body = {
            "model": self.endpoint.model,
            "messages": self.prompt.messages(text, examples),
            "temperature": 0,
        }
        if "max_completion_tokens" not in options:
            body["max_tokens"] = min(100 + 10 * len(text), _LONGEST_ANSWER)
        body |= self.prompt.response_format(self.answer_format) | options
        return Question(self.endpoint, text, examples, body)

    def _read(self, text: str, content: str | None) -> Reading:
        def label_for(own: str) -> str:
            return label_map_for([own], self.labels, self.label_map, self.prompt.titles)[own]

        return read_answer(text, content, label_for, nested=self.prompt.nested)
