"""Many trials and their statistics."""
