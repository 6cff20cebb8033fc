"""The flow that runs a user's own scripts, and reads its figures by patterns."""
