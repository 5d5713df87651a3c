"""One module a format: `parse` reads a piece of a file, and `render` writes tagged words."""
