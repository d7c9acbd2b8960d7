"""The work folder, and the stages that fill it."""
