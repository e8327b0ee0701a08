"""Messages generated from proto/kifu_kakomist/v1."""
