"""Errors, safe output files, the model file and progress."""
