"""Somebody else's token-classification model as a tagger. Only `tagger` needs PyTorch."""

ENGINE = "classifier"
