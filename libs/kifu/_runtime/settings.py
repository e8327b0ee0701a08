"""Every setting. Each is read from the variable KIFU_ + its name in capitals."""

import re
import socket
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from kifu._errors import SetupError
from kifu._partitions import MOST_PARTITIONS
from kifu._units import DAY, KIB, MIB


def _split_list(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


def _split_games(value: object) -> object:
    if not isinstance(value, str):
        return value
    games = {}
    for item in value.replace(";", " ").split():
        game, equals, addresses = item.partition("=")
        if not (game and equals and addresses):
            raise ValueError(f"{item!r} should look like GAME=HOST:PORT,HOST:PORT")
        games[game] = addresses.split(",")
    return games


Words = Annotated[list[str], NoDecode, BeforeValidator(_split_list)]
GameAddresses = Annotated[dict[str, list[str]], NoDecode, BeforeValidator(_split_games)]
Port = Annotated[int, Field(ge=0, le=65535)]
Count = Annotated[int, Field(ge=1, lt=2**32)]
Rate = Annotated[int, Field(ge=0)]
Seconds = Annotated[float, Field(gt=0)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="KIFU_", env_ignore_empty=True, frozen=True, use_attribute_docstrings=True
    )

    data: Path = Path("kifu-data")
    """The folder for the key ring, and for whatever is not given another address."""
    key_file: Path | None = None
    """The key ring, or this service's part of it. By default `keys.json` in the data folder."""
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: Port = 8080
    """The HTTP port: the gateway's API, or another service's health and metrics."""
    grpc_port: Port = 50051
    """The gRPC port. 0 takes any free one."""
    copy_name: str = ""
    """This copy's name in leases. By default its machine's name, address and port."""

    partitions: Annotated[int, Field(ge=1, le=MOST_PARTITIONS)] | None = None
    """The partitions of each game's log, 1 to 32, for life. By default the data's, or else 1."""
    nats_url: Words = []
    """The NATS servers, as `nats://HOST:PORT` or `tls://HOST:PORT`. None means a SQLite log."""
    nats_user: str = ""
    """This service's NATS login."""
    nats_password: SecretStr = SecretStr("")
    """Its password. By default it is derived from the key ring."""
    nats_replicas: Annotated[int, Field(ge=1, le=5)] = 1
    """How many copies a new game's stream has."""
    nats_max_bytes: Annotated[int, Field(ge=MIB, lt=2**63)] | None = None
    """The disk that a NATS which Kifu sets up may fill. See [the disk](operations.md#the-disk)."""
    nats_server: Path | None = None
    """The nats-server program for `kifu up`. By default from `.tools/`, then `PATH`."""
    log_seconds: Seconds = 15
    """How long to keep trying the log before answering that it is unavailable."""
    archive_url: str = ""
    """A folder, or `s3://BUCKET/PREFIX`, which turns [the archive](archive.md) on."""
    archive_after_seconds: Annotated[float, Field(ge=0, le=36500 * DAY)] = 7 * DAY
    """The least age of what is trimmed from the hot store."""
    catalogue_db: SecretStr | None = None
    """The archive's catalogue, as a URL. By default `catalogue.db` in the data folder."""
    projection_db: SecretStr | None = None
    """The read models' database, as a URL. By default `projection.db` in the data folder."""
    accounts_db: SecretStr | None = None
    """The accounts' database, as a URL. By default `accounts.db` in the data folder."""
    games: GameAddresses = {}
    """Game services, as `GAME=HOST:PORT,HOST:PORT GAME=...`. A name may have many addresses."""
    projection: Words = []
    """The projection service's addresses."""
    sequencer: Words = []
    """The sequencer's addresses, which a gateway needs to void a match."""

    tls_cert: Path | None = None
    """This service's certificate, which turns TLS on for its internal port."""
    tls_key: Path | None = None
    """That certificate's key."""
    tls_ca: Path | None = None
    """The authority to trust, which turns TLS on for calls to other services and to NATS."""
    public_tls_cert: Path | None = None
    """The gateway's certificate, which turns TLS on for its HTTP and gRPC ports."""
    public_tls_key: Path | None = None
    """That certificate's key."""

    guests: bool = True
    """Whether anyone may sign in as a guest."""
    spectators: Literal["anyone", "signed_in"] = "anyone"
    """Who may read matches, players, lists and leaderboards."""
    guest_token_seconds: Count = 365 * DAY
    """How long a guest's token lasts. A guest has no other way back in."""
    host_token_seconds: Count = DAY
    """How long a token from `POST /v1/tokens` lasts."""
    jwt_issuer: str = ""
    """The issuer of the host's own JWTs, which turns their sign-in on."""
    jwt_audience: str = ""
    """A list of audiences, one of which they must name."""
    jwt_audience_claim: str = "aud"
    """The claim that names it."""
    jwt_name_claim: str = "name"
    """The claim with the player's public name, or `none`."""
    jwt_algorithms: Words = ["RS256", "ES256", "EdDSA"]
    """The algorithms allowed. Only those with a public key can be."""
    jwks_url: str = ""
    """Where the host publishes its keys."""
    jwt_public_key: Path | None = None
    """Or a PEM file of public keys or certificates."""
    jwks_seconds: Seconds = 300
    """How often either is read again. A new key is found at once; this finds a withdrawn one."""
    cors_origins: Words = []
    """Origins whose pages may call the API, or `*`."""
    embed_origins: Words = []
    """Origins whose pages may show the table in an iframe."""
    trusted_proxies: Words = []
    """Addresses or networks whose `X-Forwarded-For` is believed."""

    max_body_bytes: Count = 256 * KIB
    """A request's body, a gRPC message or a socket's frame."""
    max_depth: Annotated[int, Field(ge=1, le=90)] = 32
    """How deeply a request may nest."""
    max_name_characters: Count = 64
    """A player's name."""
    max_text_characters: Count = 2000
    """Any string in a move or in options."""
    max_entry_bytes: Count = 512 * KIB
    """One entry."""
    max_match_entries: Annotated[int, Field(ge=2, lt=2**32)] = 5000
    """A match ends as `too_long` at this many entries,"""
    max_match_bytes: Count = 4 * MIB
    """or at this size."""
    max_page_rows: Count = 500
    """A page of any list."""
    max_record_bytes: Count = 128 * MIB
    """A record file, unpacked."""
    rate_limit: Rate = 50
    """Requests a second for each player, or each address without a token. 0 turns all rates off."""
    rate_burst: Count = 200
    """How many may come at once."""
    key_rate_limit: Count = 2000
    """Requests a second for each server key."""
    cpu_share: Annotated[float, Field(ge=0)] = 0.1
    """Cores for a player's costly requests. See [fair shares](operations.md#fair-shares)."""
    guests_per_minute: Count = 60
    """New guests for each address."""
    max_sockets: Count = 32
    """Live sockets and streams for each player, or each address without a token."""
    max_watches: Count = 256
    """Watches and waiting requests for each player, or each address without a token."""
    max_open_matches: Count = 50
    """Matches that a player has created and that still wait for players."""
    max_connections: Count = 20_000
    """HTTP connections to one gateway, sockets included."""
    silence_seconds: Seconds = 15
    """How long a connection may take to send a request, to sign in, or to answer a ping."""
    keep_alive_seconds: Annotated[float, Field(gt=0, le=DAY)] | None = None
    """How long one may idle between requests: by default six times that. Outlast your proxy's."""
    max_backlog_bytes: Count = 4 * MIB
    """What a socket may leave unread before it is dropped."""
    max_pending_calls: Count = 4096
    """Calls in flight to, or within, one game service. More are refused with 503."""

    open_seconds: Count = DAY
    """How long a match waits for players before it expires."""
    idle_seconds: Count = 30 * DAY
    """How long a started match may lie idle before it expires."""
    pairing_seconds: Count = 30
    """How long the players of a matchmade match or a rematch have to join it, at the least."""
    absent_seconds: Count = 120
    """How long a seat may keep the others waiting before they can call a stand-in."""
    rated_by: Literal["anyone", "hosts"] = "anyone"
    """With `hosts`, only server keys and matchmaking make rated matches."""
    cache_matches: Count = 50_000
    """Matches that one game service keeps in memory,"""
    cache_bytes: Count = 512 * MIB
    """the size of their entries,"""
    cache_seconds: Seconds = 300
    """and how long it keeps one that nobody uses."""
    bot_processes: Count = 1
    """Processes in which bots think, for each game and level that is in use."""
    bot_seconds: Seconds = 30
    """How long a bot may think, after which it moves at random."""
    match_request_seconds: Seconds = 300
    """How long a request for a match waits for other players before it is cancelled."""
    outage_seconds: Seconds = 5
    """A gap in the workers' heartbeat that counts as an outage, after which clocks are extended."""
    webhook_seconds: Seconds = 15
    """How long a webhook's receiver may take to answer."""
    webhook_retry_seconds: Seconds = 5
    """The first pause after a failed delivery. It doubles, up to six hours."""
    webhook_attempts: Count = 30
    """Attempts before a delivery is listed as failed."""

    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """At `debug`, every command is logged."""
    log_format: Literal["auto", "console", "json"] = "auto"
    """`auto` is for people at a terminal, and JSON elsewhere."""
    otlp_endpoint: str = ""
    """An OpenTelemetry collector's HTTP address, which turns tracing on."""
    trace_ratio: Annotated[float, Field(ge=0, le=1)] = 0.01
    """The share of commands that is traced."""
    drain_seconds: Annotated[float, Field(ge=0)] = 0
    """How long a stopping service keeps serving after it has said that it is not ready."""

    @property
    def key_path(self) -> Path:
        return self.key_file or self.data / "keys.json"

    @property
    def lease_holder(self) -> str:
        return self.copy_name or f"{socket.gethostname()} {self.host}:{self.port}"

    @property
    def log_folder(self) -> Path | None:
        """The data folder, if the log is kept in it."""
        return self.data if not self.nats_url or (self.data / "nats").is_dir() else None

    @property
    def projection_url(self) -> str:
        return self._database(self.projection_db, "projection.db")

    @property
    def accounts_url(self) -> str:
        return self._database(self.accounts_db, "accounts.db")

    @property
    def catalogue_url(self) -> str:
        return self._database(self.catalogue_db, "catalogue.db")

    def _database(self, url: SecretStr | None, file: str) -> str:
        if url:
            return url.get_secret_value()
        if re.search(r"\?|%[0-9a-fA-F]{2}", str(folder := self.data.absolute())):
            raise SetupError(f"A database's URL can't name {folder}, for its ? or %. Rename it.")
        return f"sqlite:///{folder / file}"


def load_settings(**flags: Any) -> Settings:
    """The environment's settings, overridden by each flag that is not None."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except ValidationError as error:
        first = error.errors()[0]
        name = str(first["loc"][0]).upper()
        raise SetupError(f"The setting KIFU_{name} is not valid: {first['msg']}.") from None
