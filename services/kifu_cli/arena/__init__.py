"""Bots against each other, offline."""
