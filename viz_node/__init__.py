"""Markers that stock RViz can show."""
