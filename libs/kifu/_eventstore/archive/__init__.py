"""The event store's second tier, in a folder or on S3. See docs/operate/archive.md."""
