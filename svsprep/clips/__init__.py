"""Training clips: where to cut a song, and which split each clip is in."""
