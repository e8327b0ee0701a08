"""Backing a deployment up, and restoring it. See docs/backup.md."""
