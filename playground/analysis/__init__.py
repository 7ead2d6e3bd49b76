"""What can be concluded from a model's predictions and a run's history."""
