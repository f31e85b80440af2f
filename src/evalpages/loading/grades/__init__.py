"""A run completed from the settings and priced (`completing`), and then graded (`grading`)."""
