"""Programs that put a circuit's clock logic into the form that a flow can time, before synthesis."""
