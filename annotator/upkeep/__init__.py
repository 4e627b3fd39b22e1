"""Backups, restoring, pruning and the doctor. See docs/administrator.md."""
