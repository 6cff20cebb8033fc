"""A circuit's clocks: which there are, how logic derives one from another, and what each one times."""
