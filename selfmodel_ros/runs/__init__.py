"""The run folder and the life cycle."""
