"""Subject splits, metrics and intervals."""
