"""Kifu: turn-based tabletop games in which a match is its history.

The public Python is `kifu.rules`, `kifu.testing`, `kifu.client` and the generated messages in
`kifu.v1`. Every name that starts with an underscore is private, and may change in any release.
"""
