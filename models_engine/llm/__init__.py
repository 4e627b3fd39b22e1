"""A language model behind an OpenAI-compatible endpoint, as a tagger."""

ENGINE = "llm"
