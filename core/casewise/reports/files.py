"""The reports of a comparison that can be asked for by name. Each is loaded only then."""

lazy from casewise.reports.html import html_report as html
lazy from casewise.reports.junit import junit_report as junit
lazy from casewise.reports.markdown import markdown_report as markdown

__all__ = ["html", "junit", "markdown"]
