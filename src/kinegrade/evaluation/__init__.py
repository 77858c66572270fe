"""How well a method grades subjects that it has not seen."""
