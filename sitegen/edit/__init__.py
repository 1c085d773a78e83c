"""Pure changes from one Project to the next."""
