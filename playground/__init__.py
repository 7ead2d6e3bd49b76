"""Neural Playground: build a network, watch it learn, look inside it and draw for it."""
