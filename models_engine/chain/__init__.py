"""From per-character BIOES scores to spans with confidences, whichever model gave the scores."""
