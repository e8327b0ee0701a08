"""The generic game service: any game's rules, served from the log."""
