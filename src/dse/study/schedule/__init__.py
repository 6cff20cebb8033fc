"""How long tasks will take, and the order in which they get the cores."""
