"""Messages generated from proto/kifu_bossa/v1."""
