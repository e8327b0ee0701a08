"""Databases' URLs: libpq's meaning, or a message."""

from contextlib import closing
from urllib.parse import urlsplit

import pytest
from sqlalchemy import create_engine

from kifu._errors import SetupError
from kifu._sql import Database
from kifu._sql_url import database_url
from tests.support.ports import free_port


def options(url):
    address = database_url(url, "test")
    found = create_engine(address).dialect.create_connect_args(address)[1]
    return {name: str(value) for name, value in found.items()}


@pytest.mark.parametrize(
    ("url", "meaning"),
    [
        ("postgresql://h1:5432,h2:5433/db", {"host": "h1,h2", "port": "5432,5433", "dbname": "db"}),
        ("postgres://u:p@h1,h2:5433/db", {"host": "h1,h2", "port": ",5433", "user": "u"}),
        ("postgresql://h1,h2/db", {"host": "h1,h2"}),
        ("postgresql://[::1]:1,[::2]:2/db", {"host": "::1,::2", "port": "1,2"}),
        ("postgresql://%2Frun%2Fpostgresql/db", {"host": "/run/postgresql"}),
        ("postgresql:///db?host=/run/postgresql", {"host": "/run/postgresql"}),
        ("postgresql://u@/db?host=h1:1&host=h2:2", {"host": "h1,h2", "port": "1,2"}),
        ("postgresql+psycopg://u:a/b?c%40d@h/db", {"password": "a/b?c@d", "host": "h"}),
        ("postgresql://h/db?application_name=a@b", {"application_name": "a@b", "host": "h"}),
        ("postgresql://h:1/db?application_name=a@b", {"application_name": "a@b", "port": "1"}),
        ("postgresql://h/db", {"connect_timeout": "3"}),
        ("postgresql://h/db?connect_timeout=30", {"connect_timeout": "30"}),
        ("postgresql://h?keepalives_idle=60", {"keepalives_idle": "60", "host": "h"}),
    ],
)
def test_a_url_means_what_it_does_to_libpq(url, meaning):
    found = options(url)
    assert {name: found.get(name) for name in meaning} == meaning


def test_libpqs_variable_comes_before_our_default(monkeypatch):
    monkeypatch.setenv("PGCONNECT_TIMEOUT", "30")
    assert "connect_timeout" not in options("postgresql://h/db")


@pytest.mark.parametrize(
    ("url", "said"),
    [
        ("postgresql://u:hush@h/db?pgbouncer=true", 'invalid connection option "pgbouncer"'),
        ("postgresql://u:hush@h/db?connect_timeout=soon", "connect_timeout"),
        ("postgresql://u:hush@h:port/db", "is not a URL"),
        ("postgresql://u:hush@[::1/db", "is not a URL"),
        ("postgresql://u:hush@hush@h/db", "write @ as %40"),
        ("postgresql://u:hush@hush/hush@h/db", "write @ as %40"),
        ("host=h password=hush", "is not a URL"),
        ("mysql://u:hush@h/db", "must be sqlite:/// or postgresql://"),
    ],
)
def test_an_unfit_url_gets_its_cause_and_shows_no_password(url, said):
    with pytest.raises(SetupError, match=said) as raised:
        database_url(url, "test")
    assert "hush" not in str(raised.value)


async def test_the_second_host_serves_when_the_first_is_down(postgres_url):
    url = postgres_url.replace("@", f"@127.0.0.1:{free_port()},")
    with closing(Database(f"{url}?target_session_attrs=read-write", "test")) as database:
        name = await database.read(
            lambda db: db.exec_driver_sql("SELECT current_database()").scalar()
        )
    assert f"/{name}" == urlsplit(postgres_url).path
