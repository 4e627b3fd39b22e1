"""The neural tagger's settings and rounds. What it shares with other slow taggers is in `slow`."""
