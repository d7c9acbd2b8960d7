"""The frozen encoders whose features LAPS-Diff adds to DiffSinger."""
