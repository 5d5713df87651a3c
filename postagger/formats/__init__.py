"""A file for each format, and the table of them; sources and recognition."""
