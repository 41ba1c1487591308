"""A run's summary.json and report.html."""
