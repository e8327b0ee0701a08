"""Writes a new game's package."""
