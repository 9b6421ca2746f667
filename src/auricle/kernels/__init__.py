"""Kernel sums in Numba."""
