"""Playing and watching a match in a terminal."""
