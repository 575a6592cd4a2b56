"""The method of Bongard (GECCO 2007), "Action-Selection and Crossover Strategies for Self-Modeling Machines"."""
