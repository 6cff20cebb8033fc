"""The flow that has edalize configure and run any of its tools."""
