"""Finds players a game."""
