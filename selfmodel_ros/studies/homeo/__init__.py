"""The homeokinesis examples, each with its figure and its numbers."""
