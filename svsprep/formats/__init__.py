"""One reader and one writer of the shared records for each file format."""

from enum import StrEnum


class DatasetFormat(StrEnum):
    """In the order that a folder is searched."""

    OPENVPI = "openvpi"
    OPENCPOP = "opencpop"
    TEXTGRID = "textgrid"
    LAB = "lab"
    DS = "ds"
