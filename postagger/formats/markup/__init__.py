"""HTML, XML, Markdown and subtitles, each read as the text that a reader sees."""
