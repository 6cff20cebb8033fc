"""Warm processes: each imports our Python programs once, and forks for every run of one."""
