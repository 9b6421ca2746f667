"""One module for each format of landmark file. Its `read` turns the text into specimens."""
