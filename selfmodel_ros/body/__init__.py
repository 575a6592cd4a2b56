"""Parts, bodies and trials, and the files that hold them."""
