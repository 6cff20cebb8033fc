"""Liberty libraries, and netlists of their cells."""
