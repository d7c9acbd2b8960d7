"""One reader and one writer of the shared records for each file format."""
