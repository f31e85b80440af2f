"""A report as one list of sections, which text, Markdown and the pages write out."""
