"""Every name in the corpus with its counts, and likely names that nothing has tagged."""
