"""Models that a supervisor brings: a token classifier, or a language model behind an endpoint."""
