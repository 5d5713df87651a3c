"""The numba wrapper, the SIMD layer, and arrays, spans and numbering built on them."""
