"""Training runs, the scores of every tagger, and the choice of the live one."""
