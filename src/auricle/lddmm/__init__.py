"""Diffeomorphic matching, shooting and flow."""
