"""Simulated walkers, hands and whole cohorts, whose truth is known."""
