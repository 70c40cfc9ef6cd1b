"""What a merger left behind, given what is known of the equation of state."""
