"""English tokens, by rules that follow UD English-EWT."""
