"""A conditional random field whose word scores come from a small network."""
