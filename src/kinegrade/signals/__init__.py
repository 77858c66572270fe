"""Resampling, gaps, filters and peaks, for series in which missing is NaN."""
