"""Time-outs, the extensions that make outages good, and expiry."""
