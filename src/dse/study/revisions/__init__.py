"""Compares revisions of a git repository."""
