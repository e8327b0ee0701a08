"""What `kifu verify`, `replay`, `audit` and `export` are made of."""
