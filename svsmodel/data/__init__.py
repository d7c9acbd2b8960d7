"""From labelled clips to batches."""
