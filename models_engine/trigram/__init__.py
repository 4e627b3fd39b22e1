"""The paper's source-channel model: a class trigram, a class model for each label, a decoder."""
