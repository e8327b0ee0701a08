"""Backing a deployment up, and restoring it. See docs/operate/backup.md."""
