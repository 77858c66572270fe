"""Measure and grade clinical exams from ordinary video."""
