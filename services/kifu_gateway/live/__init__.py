"""Watching matches: from a game service's pushes to each watcher, once and in order."""
