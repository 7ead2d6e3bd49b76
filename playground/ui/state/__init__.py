"""What a person has chosen and made, and the actions that change it."""
