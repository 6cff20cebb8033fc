"""Warm processes: each has imported one Python program, and forks for every run of it."""
