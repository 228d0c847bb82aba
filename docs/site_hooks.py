"""Lay the site out like the repository, so that the same links work in both."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

from eegleak import MODULE_OF

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"\]\(([\w./-]+)[#)]")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    """Take every page under docs/, and whatever a page links to. MkDocs finds what is missing."""
    for file in [file for file in files if file.src_dir == config.docs_dir]:
        files.remove(file)
    waiting = [ROOT / "README.md", ROOT / "docs/site.css", *ROOT.glob("docs/**/*.md")]
    while waiting:
        path = waiting.pop()
        name = path.relative_to(ROOT).as_posix()
        if name in files.src_uris or not path.is_file():
            continue
        files.append(File(name, str(ROOT), config.site_dir, config.use_directory_urls))
        if path.suffix == ".md":
            waiting += [
                (path.parent / to).resolve() for to in LINK.findall(path.read_text("utf-8"))
            ]
    return files


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """Add the docstrings. A site has no folders to browse, so a link to one becomes its text."""
    names = "\n".join(f"::: eegleak.{module}.{name}" for name, module in MODULE_OF.items())
    here = (ROOT / page.file.src_uri).parent
    return re.sub(
        r"\[([^\]]+)\]\(([\w./-]+)\)",
        lambda link: link[1] if (here / link[2]).is_dir() else link[0],
        markdown.replace("<!-- docstrings -->", names),
    )
