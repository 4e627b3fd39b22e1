"""A character CRF that builds on the trigram model, the rules and the unlabelled corpus."""
