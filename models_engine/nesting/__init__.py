"""Spans inside spans, for any engine: a second tagger runs inside each span of the first."""

INNER_FOLDER = "inner"
"""A nested model's folder is that of its outer tagger, with the inner one under this name."""
