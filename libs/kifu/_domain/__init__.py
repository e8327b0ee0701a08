"""The kernel: what a command means for a match, what an entry means, and who may see what.

Everything here is a pure function of its arguments. It has no I/O, settings, keys or clock.
"""
