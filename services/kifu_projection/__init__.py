"""Read models in SQL, and the queries on them.

Everything in this package is private, and may change in any release.
"""

from kifu_projection.projection import Projection

__all__ = ["Projection"]
