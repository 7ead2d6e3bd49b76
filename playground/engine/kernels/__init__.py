"""Faster ways to train some layers with TensorFlow on a CPU, for training_pass.py alone."""
