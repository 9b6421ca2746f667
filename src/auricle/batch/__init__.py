"""Running and resuming long jobs."""
