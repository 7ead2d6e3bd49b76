"""Pretrained networks, rebuilt from stock Keras layers. They are frozen, and run on the CPU."""
