"""One module per mesh format, each with `read(path)` and `write(path, surface)`."""
