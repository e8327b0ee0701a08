"""Messages generated from game.proto by generate.py."""
