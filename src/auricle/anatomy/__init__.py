"""What is particular to ears: side and pose."""
