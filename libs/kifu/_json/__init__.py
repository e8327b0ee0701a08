"""Protobuf's JSON mapping, with a game's messages as plain objects where the API has an Any.

`json_format` would take half of a move's time, so the usual cases go by a plan that is made once
for each message type. Tests hold both directions against `json_format`.
"""

from kifu._json.reading import from_dict, loads
from kifu._json.writing import ANY, dumps, to_dict, to_json

__all__ = ["ANY", "dumps", "from_dict", "loads", "to_dict", "to_json"]
