"""Proving that a design works before it is measured: simulators, benches, models and drivers."""
