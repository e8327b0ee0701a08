"""The `kifu` command: the one place that wires the parts together.

Everything in this package is private, and may change in any release.
"""
