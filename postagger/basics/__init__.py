"""What every layer shares: errors, sentences, tagsets, flat batches, files and the compiler."""
