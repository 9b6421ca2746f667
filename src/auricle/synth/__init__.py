"""Made-up anatomy with known truth."""
