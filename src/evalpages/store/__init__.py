"""What evalpages keeps and gives out: stored runs, attachments, reviews and the cache."""
