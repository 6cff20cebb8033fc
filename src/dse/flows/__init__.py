"""The flows. Each is a folder here, or a package that names its `Flow` class in the entry-point group `dse.flows`."""
