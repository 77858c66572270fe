"""Consensus and agreement among raters."""
