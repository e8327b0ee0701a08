"""The rules of Household, as pure functions. (R3) points to a ruling in docs/play/household.md."""
