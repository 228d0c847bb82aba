"""The works that the Methods and Results can cite, which templates/references.bib lists."""

import re
from pathlib import Path

LIBRARY = Path(__file__).parents[1] / "templates" / "references.bib"


class Reference:
    """One entry of that file, which has a field a line."""

    def __init__(self, bibtex: str) -> None:
        self.bibtex = bibtex
        plain = bibtex.replace(r"{\"o}", "ö").replace(r"\&", "&").replace("--", "–")
        self.fields = dict(re.findall(r"(\w+) = \{+(.*?)\}+,", plain))

    @property
    def label(self) -> str:
        """How the text cites it."""
        names = [author.split(",")[0] for author in self.fields["author"].split(" and ")]
        who = f"{names[0]} et al." if len(names) > 2 else " and ".join(names)
        return f"{who}, {self.fields['year']}"

    def __str__(self) -> str:
        own = self.fields
        authors = own["author"].replace(" and others", " et al.").replace(" and ", "; ")
        place = ", ".join(own[key] for key in ("volume", "pages") if key in own)
        doi = f" doi:{own['doi']}" if "doi" in own else ""
        return f"{authors} ({own['year']}). {own['title']}. {own['journal']} {place}.{doi}"


REFERENCES = {
    entry[1]: Reference(entry[0])
    for entry in re.finditer(r"(?ms)^@\w+\{(\w+),.*?^\}\n", LIBRARY.read_text("utf-8"))
}


def cite(key: str) -> str:
    return f"({REFERENCES[key].label})"


def cited_in(paragraphs: list[str]) -> list[Reference]:
    text = " ".join(paragraphs)
    return [work for work in REFERENCES.values() if work.label in text]
