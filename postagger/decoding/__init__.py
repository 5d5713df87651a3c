"""From words to labels, for any model: spellings, the cache of words, pins and the decoder."""
