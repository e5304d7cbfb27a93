"""The explorer: one front end, fed by a local server or by data saved inside the page."""

from ._page import make_page, notebook_html, page_html

__all__ = ["make_page", "notebook_html", "page_html"]
