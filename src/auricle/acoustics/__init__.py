"""Sound around a head. Lengths are in metres here, as in SOFA files."""
