"""AMD's flow: Vivado synthesises, places and routes out of context, in one non-project script."""
