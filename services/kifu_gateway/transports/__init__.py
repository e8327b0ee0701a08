"""HTTP, WebSocket and gRPC: thin skins on one set of operations."""
