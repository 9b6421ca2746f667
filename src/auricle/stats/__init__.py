"""Statistics of vectors under an inner product."""
