"""Models, training state and history as plain data. Nothing here needs Keras."""
