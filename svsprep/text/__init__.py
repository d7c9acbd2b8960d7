"""Lyric sheets to phones."""
