"""The training method: seed models, re-annotation, retraining and interpolation."""
