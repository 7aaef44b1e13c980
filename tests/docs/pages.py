"""The pages of the manual, with their code blocks, links and headings."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]


class Block(NamedTuple):
    language: str
    title: str | None
    skip: bool
    text: str
    line: int  # of its opening fence


def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def blocks_of(page):
    for token in _tokens(page):
        if token.type == "fence":
            language, *words = token.info.split() or ["text"]
            title = re.search(r'title="([^"]+)"', token.info)
            yield Block(language, title and title[1], "skip" in words, token.content, token.map[0] + 1)


def links_of(page):
    inline = (child for token in _tokens(page) for child in token.children or ())
    return [token.attrs.get("href") or token.attrs["src"] for token in inline if token.type in ("link_open", "image")]


@cache
def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens, anchors = _tokens(page), set()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            words = "".join(child.content for child in heading.children)
            anchor = stem = re.sub(r"[^\w\- ]", "", words.lower()).replace(" ", "-")
            repeats = 0
            while anchor in anchors:
                anchor = f"{stem}-{(repeats := repeats + 1)}"
            anchors.add(anchor)
    return anchors
