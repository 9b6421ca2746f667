"""Rigid, similarity and affine alignment."""
