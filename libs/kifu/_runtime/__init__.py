"""What every service needs in order to run: settings, logs, links, retries and health."""
