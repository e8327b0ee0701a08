"""What reacts to the log: bots, clocks, matchmaking and webhooks.

Everything in this package is private, and may change in any release.
"""
