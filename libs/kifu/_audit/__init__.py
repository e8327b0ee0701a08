"""Records, and the checks that make a match provable. docs/format.md specifies them."""
