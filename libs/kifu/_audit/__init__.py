"""Records, and the checks that make a match provable. docs/audit/format.md specifies them."""
