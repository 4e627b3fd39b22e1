"""Backups, restoring, pruning and the doctor. See docs/backups.md."""
