"""Read a report as a browser, an editor of drawings and a spreadsheet would."""

from html.parser import HTMLParser
from xml.etree import ElementTree

import pandas as pd


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.elements, self._texts = [], []
        self.feed((folder / "report.html").read_text(encoding="utf-8"))
        self.text = " ".join("".join(self._texts).split())

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self._texts.append(" " * (tag in ("td", "th")))

    def handle_data(self, data):
        self._texts.append(data)

    def values(self, attribute):
        return [attributes[attribute] for _, attributes in self.elements if attribute in attributes]


def words_in(svg):
    return [element.text for element in ElementTree.parse(svg).iter("{http://www.w3.org/2000/svg}text")]


def numbers_of(folder, figure):
    return pd.read_csv(folder / "figures" / f"{figure}.csv")


def figures_of(folder, experiment):
    return {file.stem for file in (folder / "figures" / experiment).glob("*.svg")}
