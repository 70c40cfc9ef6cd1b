"""The masses of many mergers, inferred together with the equation of state."""
