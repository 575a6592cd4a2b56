"""Simulated, physical and recorded robots."""
