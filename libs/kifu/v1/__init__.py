"""Messages generated from proto/kifu/v1."""
