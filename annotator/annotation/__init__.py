"""Human work: batches of sentences, who holds which, and every answer ever given."""
