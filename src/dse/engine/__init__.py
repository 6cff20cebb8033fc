"""Running plans: the cache, finding tools, dispatch through edalize, and scheduling."""
