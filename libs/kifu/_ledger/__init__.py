"""A game's ledger: its leaves, tree, checkpoints and batches. See docs/audit/ledger.md."""
