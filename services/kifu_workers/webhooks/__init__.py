"""Webhooks: notices are collected from the log into the accounts, and sent from there."""
