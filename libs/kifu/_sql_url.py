"""A database's URL as people write it, made into one that SQLAlchemy takes, or refused."""

import os
import re
import sqlite3

from sqlalchemy import URL, exc, make_url
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from kifu._errors import SetupError

# The first with RETURNING and AS MATERIALIZED.
_OLDEST_SQLITE = (3, 35)
# The scheme with the login, the hosts, and the rest. An @ in an option's value ends no login.
_POSTGRESQL = re.compile(
    r"(postgres(?:ql)?(?:\+\w+)?://(?:[^:/?@]*(?::(?!\d+[,/][^@]*\?\w+=)[^@]*)?@)?)([^/?]*)(.*)",
    re.DOTALL,
)
# A server that has gone is noticed within seconds. The URL can say otherwise.
_LINK_DEFAULTS = {
    "connect_timeout": "3",
    "tcp_user_timeout": "10000",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
}


def database_url(text: str, name: str) -> URL:
    """`name` says which database it is. No `SetupError` from here shows a password."""
    try:
        if parts := _POSTGRESQL.fullmatch(text):
            return _postgresql(name, *parts.groups())
        address = make_url(text)
    except (exc.ArgumentError, ValueError):
        raise SetupError(f"The address of the {name} database is not a URL.") from None
    if address.drivername != "sqlite":
        raise SetupError(f"The {name} database must be sqlite:/// or postgresql://.")
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SetupError(
            "The {} database needs SQLite {}.{} or newer, and this Python has {}. Use a Python"
            " that brings its own, as uv's do, or PostgreSQL.".format(
                name, *_OLDEST_SQLITE, sqlite3.sqlite_version
            )
        )
    return address


def _postgresql(name: str, login: str, hosts: str, rest: str) -> URL:
    """libpq reads the hosts, since SQLAlchemy knows neither its lists nor its socket folders."""
    import psycopg
    from psycopg import conninfo

    # The rest of such a password would be taken for the host's name, and so be logged.
    if "@" in hosts + rest.partition("?")[0]:
        raise SetupError(f"In the password of the {name} database's URL, write @ as %40.")
    address = make_url(login + rest.replace("@", "%40")).set(drivername="postgresql+psycopg")
    defaults = dict(_LINK_DEFAULTS)
    if os.environ.get("PGCONNECT_TIMEOUT"):
        del defaults["connect_timeout"]
    try:
        places = {k: str(v) for k, v in conninfo.conninfo_to_dict(f"postgresql://{hosts}").items()}
    except psycopg.ProgrammingError:
        raise ValueError("its hosts can't be read") from None
    address = address.set(query={**defaults, **places, **address.query})
    options = PGDialect_psycopg().create_connect_args(address)[1]  # type: ignore[no-untyped-call]
    try:
        conninfo.timeout_from_conninfo(conninfo.conninfo_to_dict(conninfo.make_conninfo(**options)))
    except psycopg.ProgrammingError as error:
        cause = str(error).strip().partition("\n")[0]
        raise SetupError(f"The URL of the {name} database is not valid: {cause}.") from None
    return address
