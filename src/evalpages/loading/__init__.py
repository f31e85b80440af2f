"""From a folder of files to masked, graded, named and ordered runs."""
