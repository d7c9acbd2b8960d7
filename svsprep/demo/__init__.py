"""Generated Hindi singing with exact labels, for the quick start and for tests."""

from svsprep.demo.songs import DemoSong, write_demo_songs

__all__ = ["DemoSong", "write_demo_songs"]
