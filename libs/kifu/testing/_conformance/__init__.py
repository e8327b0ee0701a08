"""The conformance check: random games, and what is asked of each."""
