"""Read a summary's page as a user would."""

import html
import re
from collections import defaultdict

from eegleak.analyses.summary import Summary
from eegleak.report.checklist import checklist
from eegleak.report.page import render


def typed(summary):
    """A summary that a test has edited, with the checklist that then follows."""
    result = Summary.model_validate(summary)
    result.checklist = checklist(result)
    return result


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"</?\w[^>]*>", " ", markup)).split())


def sections(page):
    """The text from each section's start to the next one's, in the page's order."""
    parts = re.split(r'<section id="(\w+)">', page)
    return dict(zip(parts[1::2], map(text_of, parts[2::2]), strict=True))


def markup_of(summary):
    return render(typed(summary), defaultdict(str))


def page_of(summary):
    return sections(markup_of(summary))
