"""Designs, targets, trials and rows: frozen, typed data."""
