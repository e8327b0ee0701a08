# Kifu on one machine: `docker compose up`. Needs Compose 2.24 or newer. See docs/operate/deploy.md.
name: kifu

x-image: &image
  image: kifu:local
  pull_policy: never
  init: true
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # Your own KIFU_* settings go in this file, if you have any.
  env_file: [{path: kifu.env, required: false}]

x-lasting: &lasting
  restart: unless-stopped
  stop_grace_period: 30s
  logging: {driver: local}

x-check: &check
  test: [CMD, python, -S, /opt/ready.py]
  interval: 5s
  timeout: 5s
  start_period: 60s

# Without nocopy, a volume that is still empty could lose the owner that set-up needs.
x-secrets: &secrets
  type: volume
  target: /run/kifu
  read_only: true
  volume: {nocopy: true}

x-archive:
  - &segments archive:/archive:ro
  - &catalogue catalogue:/catalogue

x-stores: &stores
  nats: {condition: service_healthy}
  postgres: {condition: service_healthy}

x-settings:
  - &keys {KIFU_KEY_FILE: /run/kifu/keys.json}
  - &log
    KIFU_NATS_URL: nats://nats:4222
    # Fixed when the data is first made. For data from the first release, put 1 in .env.
    KIFU_PARTITIONS: ${KIFU_PARTITIONS:-8}
    KIFU_ARCHIVE_URL: ${KIFU_ARCHIVE_URL:-/archive}
    KIFU_CATALOGUE_DB: sqlite:////catalogue/catalogue.db
  - &accounts {KIFU_ACCOUNTS_DB: "postgresql://accounts@postgres/accounts", PGPASSFILE: /run/kifu/pgpass}
  - &read-models {KIFU_PROJECTION_DB: "postgresql://projection@postgres/projection", PGPASSFILE: /run/kifu/pgpass}
  # `restore -` keeps a copy of its input, and /tmp is memory.
  - &scratch {TMPDIR: /var/tmp}
  # Each name gives the addresses of all its replicas.
  - &callees
    KIFU_GAMES: bossa=bossa:50051 household=household:50051 kakomist=kakomist:50051
    KIFU_PROJECTION: projection:50051

x-game: &game
  <<: [*image, *lasting]
  environment:
    <<: [*keys, *log]
  healthcheck: *check
  depends_on:
    nats: {condition: service_healthy}

services:
  # Makes the key ring the first time, and from it each container's own secrets every time.
  setup:
    <<: *image
    build: .
    command: [keys, for-compose, /secrets, bossa, household, kakomist]
    environment:
      <<: *scratch
      KIFU_KEY_FILE: /secrets/ring/keys.json
    network_mode: none
    volumes:
      - scratch:/var/tmp
      - ring:/secrets/ring
      - nats-secrets:/secrets/nats
      - postgres-secrets:/secrets/postgres
      - gateway-secrets:/secrets/gateway
      - projection-secrets:/secrets/projection
      - workers-secrets:/secrets/workers
      - sequencer-secrets:/secrets/sequencer
      - archiver-secrets:/secrets/archiver
      - bossa-secrets:/secrets/bossa
      - household-secrets:/secrets/household
      - kakomist-secrets:/secrets/kakomist

  nats:
    <<: *lasting
    image: nats:2.15.1-alpine
    command: [nats-server, --config, /run/kifu/nats.conf, --http_port, "8222"]
    read_only: true
    cap_drop: [ALL]
    volumes:
      - log:/data
      - {<<: *secrets, source: nats-secrets}
    healthcheck:
      <<: *check
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:8222/healthz"]
      start_period: 10m  # It reads its whole store first.
    depends_on:
      setup: {condition: service_completed_successfully}

  postgres:
    <<: *lasting
    image: postgres:17.6-alpine
    environment: {POSTGRES_PASSWORD_FILE: /docker-entrypoint-initdb.d/password}
    shm_size: 256m
    volumes:
      - databases:/var/lib/postgresql/data
      - {<<: *secrets, source: postgres-secrets, target: /docker-entrypoint-initdb.d}
    healthcheck:
      <<: *check
      # Over TCP, on which it doesn't listen while it is still making the databases.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, postgres]
    depends_on:
      setup: {condition: service_completed_successfully}

  gateway:
    <<: [*image, *lasting]
    command: [service, gateway]
    environment:
      <<: [*keys, *accounts, *callees]
      KIFU_SEQUENCER: sequencer:50051
    ports:
      - "${PUBLISH_ON:-127.0.0.1}:${HTTP_PORT:-8080}:8080"
      - "${PUBLISH_ON:-127.0.0.1}:${GRPC_PORT:-50051}:50051"
    volumes: [{<<: *secrets, source: gateway-secrets}]
    healthcheck:
      <<: *check
      test: [CMD, python, -S, /opt/ready.py, --public]
    depends_on: *stores

  projection:
    <<: [*image, *lasting]
    command: [service, projection]
    environment:
      <<: [*keys, *log, *read-models]
    volumes: [{<<: *secrets, source: projection-secrets}, *segments, *catalogue]
    healthcheck: *check
    depends_on: *stores

  workers:
    <<: [*image, *lasting]
    command: [service, workers]
    environment:
      <<: [*keys, *log, *accounts, *callees]
    volumes: [{<<: *secrets, source: workers-secrets}, *segments, *catalogue]
    healthcheck: *check
    depends_on: *stores

  sequencer:
    <<: [*image, *lasting]
    command: [service, sequencer]
    environment:
      <<: [*keys, *log]
    volumes: [{<<: *secrets, source: sequencer-secrets}, *segments, *catalogue]
    healthcheck: *check
    depends_on:
      nats: {condition: service_healthy}

  archiver:
    <<: [*image, *lasting]
    command: [service, archiver]
    environment:
      <<: [*keys, *log]
    volumes: [{<<: *secrets, source: archiver-secrets}, "archive:/archive", *catalogue]
    healthcheck: *check
    depends_on:
      nats: {condition: service_healthy}

  bossa:
    <<: *game
    command: [service, bossa]
    volumes: [{<<: *secrets, source: bossa-secrets}, *segments, *catalogue]

  household:
    <<: *game
    command: [service, household]
    volumes: [{<<: *secrets, source: household-secrets}, *segments, *catalogue]

  kakomist:
    <<: *game
    command: [service, kakomist]
    volumes: [{<<: *secrets, source: kakomist-secrets}, *segments, *catalogue]

  # Operators' commands, with the whole ring: `docker compose run --rm admin audit`.
  admin:
    <<: *image
    profiles: [admin]
    command: [--help]
    environment:
      <<: [*keys, *log, *accounts, *read-models, *scratch]
    volumes:
      - {<<: *secrets, source: ring, read_only: false}
      - scratch:/var/tmp
      - archive:/archive
      - *catalogue
    logging: {driver: none}  # Its output may be a backup or a new key.

volumes:
  ring:
  scratch:
  log:
  archive:
  catalogue:
  databases:
  nats-secrets:
  postgres-secrets:
  gateway-secrets:
  projection-secrets:
  workers-secrets:
  sequencer-secrets:
  archiver-secrets:
  bossa-secrets:
  household-secrets:
  kakomist-secrets:
