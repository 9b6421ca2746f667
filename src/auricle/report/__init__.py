"""HTML and figures, drawn from saved results alone."""
