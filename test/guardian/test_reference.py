import re
import runpy
from pathlib import Path

from guardian.graph import NODE_NAMES

ROOT = Path(__file__).parents[2]
TOOL = runpy.run_path(str(ROOT / "tools/reference.py"))
PAGE = (ROOT / "docs/reference.md").read_text(encoding="utf-8")


def test_the_reference_is_current():
    is_current = TOOL["page"]() + "\n" == PAGE
    assert is_current, "docs/reference.md is out of date; run `make docs`"


def test_the_reference_finds_every_node_of_the_graph():
    assert {name for name, _ in TOOL["graph_nodes"]()} == NODE_NAMES


def test_each_link_leads_to_one_heading():
    headings = re.findall(r"^#+ (.+)", PAGE, re.MULTILINE)
    anchors = [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings]
    assert {anchors.count(it) for it in re.findall(r"\]\(#(.+?)\)", PAGE)} == {1}
