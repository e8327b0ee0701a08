"""What the public API does, apart from any transport. Each module has a class of operations."""
