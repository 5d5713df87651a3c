"""The small network, which tags words and also characters, and its training."""
