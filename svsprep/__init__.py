"""From recordings and lyric sheets to a singing-voice data set."""
