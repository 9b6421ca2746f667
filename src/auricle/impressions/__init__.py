"""Ear impressions by the thousand: clean-up, side, pose, the common region, and sizes."""
