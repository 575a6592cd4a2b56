"""Noticing that a robot differs from its model, and naming the difference."""
