"""How the gateway and the workers reach the other services, in this process or over gRPC."""
