"""MkDocs hooks that let the pages stay as they are in the repository."""

import pathlib
import re
from typing import Any


def on_config(config: Any) -> None:
    """The menu has the manual's pages in the order of the README's table, and then the others."""
    root = pathlib.Path(config.docs_dir)
    table = re.findall(r"^\|.*", (root / "README.md").read_text(), re.MULTILINE)
    listed = re.findall(r"\((docs/[^)#]*\.md)\)", "\n".join(table))
    found = sorted(str(page.relative_to(root)) for page in root.rglob("*.md"))
    manual = dict.fromkeys([*listed, *(page for page in found if page.startswith("docs/"))])
    reference = [page for page in found if page.startswith("api/")]
    others = [page for page in found if page not in (*manual, *reference, "README.md")]
    config.nav = [{"Yoke": "README.md"}, {"Manual": list(manual)}, {"API": reference}, *others]


def on_page_markdown(markdown: str, **_: object) -> str:
    """Drops the word after a block's language, such as "output", which only the tests read."""
    return re.sub(r"^(```\w+) .*", r"\1", markdown, flags=re.MULTILINE)
