"""The study of Bongard 2007, with our own methods beside its five."""
