"""What the feed and webhooks share: reading notices from the event store, and readying them."""
