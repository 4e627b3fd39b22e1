"""What every tagger does that is too slow for a whole corpus: it highlights ahead of the students,
is scored, teaches and re-tags, all on its own queue. See `tagging.drivers` for how one joins.
"""
