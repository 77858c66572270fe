"""From `Motion` to `Findings`: a package an exam."""
