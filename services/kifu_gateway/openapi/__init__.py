"""The OpenAPI document, made from the protos and from the games that the gateway has learnt."""
