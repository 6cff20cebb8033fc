"""Measures the noise of a flow, and how well comparisons and picks stand up to it."""
