"""The lists of components and of public names are current."""

import re
import runpy

import evoframe
from evoframe import contracts, networks, operations, search
from tests.docs.pages import ROOT


def test_the_component_reference_is_current():
    reference = runpy.run_path(str(ROOT / "docs/components.py"))["reference"]()
    assert (ROOT / "docs/components.md").read_text("utf-8") == reference, "run: python docs/components.py"


def test_the_public_names_are_listed():
    section = (ROOT / "docs/python.md").read_text("utf-8").partition("## Public names")[2]
    listed = set(re.findall(r"`(\w+)`", section))
    packages = evoframe, contracts, networks, operations, search
    assert listed == {name for package in packages for name in package.__all__}
