"""The public API, sign-in, live fan-out and the web app.

Everything in this package is private, and may change in any release.
"""
