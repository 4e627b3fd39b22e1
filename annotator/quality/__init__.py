"""The quality of corrections: agreement, adjudication, check items and mended splits."""
