"""The fixed-against-random test for leakage: its stimulus, its power traces and its statistics."""
