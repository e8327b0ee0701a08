"""Messages generated from proto/kifu_household/v1."""
