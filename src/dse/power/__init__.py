"""Power: from switching activity and a library to energy."""
