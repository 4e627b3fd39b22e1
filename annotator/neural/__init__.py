"""The neural tagger's part in the loop: it trains, highlights ahead, teaches and re-tags."""
