"""The report: one HTML file that opens offline."""

from svsprep.report.page import write_report
from svsprep.report.records import ClipReport, Report, SongReport

__all__ = ["ClipReport", "Report", "SongReport", "write_report"]
