"""Bongard 2007, "Action-Selection and Crossover Strategies for Self-Modeling Machines", as written."""
