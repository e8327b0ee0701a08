"""Bots, which see what their seat sees and move by the same path as a person."""
