"""The search for a Pareto front among the designs of a space."""
