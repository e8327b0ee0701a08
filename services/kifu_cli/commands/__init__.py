"""One module for each command of `kifu`."""
