"""Searches: pure functions that propose what to measure next and are told what came of it."""
