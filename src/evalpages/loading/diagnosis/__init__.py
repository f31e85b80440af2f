"""What can only be learnt from a failure's full text."""
