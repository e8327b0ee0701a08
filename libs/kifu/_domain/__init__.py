"""A match as pure functions: its state, its commands, its proofs and who may see what."""
