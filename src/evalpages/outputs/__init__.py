"""Reports as words, text, Markdown, JSON, CSV and badges."""
