"""Shapes as coefficients, with no landmarks: Fourier and Zernike, in the plane and in space."""
