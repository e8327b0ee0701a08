from kifu._sql import run_migrations

run_migrations()
