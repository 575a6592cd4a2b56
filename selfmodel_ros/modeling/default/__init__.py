"""The default method: tempered populations of self-models, and the safe action that teaches them most."""
