"""What each run is called, and where it belongs among the others."""
