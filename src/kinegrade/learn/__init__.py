"""From `Findings` to `Grade`: methods, decision rules, ranges and the model that holds them."""
