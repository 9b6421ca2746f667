"""The shape model, and the files that hold it and its results."""
