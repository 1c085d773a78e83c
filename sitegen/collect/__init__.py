"""Calling models for responses and grades: the only code that uses the network."""
