"""Records and signal code that every stage shares."""
