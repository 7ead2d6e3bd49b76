"""The processes that run the engine, and how they are called."""
