"""Alembic's scripts for the read models."""
