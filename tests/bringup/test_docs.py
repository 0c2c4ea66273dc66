"""The manual keeps up with the declarations."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from gaprl_core.profile import Profile

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_reference_is_what_make_reference_writes():
    written = subprocess.check_output([sys.executable, ROOT / "packaging/reference.py"], text=True)
    assert written == (ROOT / "docs/reference.md").read_text()


def test_every_field_of_a_profile_is_described():
    text = (ROOT / "docs/profile.md").read_text() + (ROOT / "docs/control.md").read_text()
    quoted = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", text))))
    for section in Profile.model_fields.values():
        assert set(section.annotation.model_fields) - quoted <= {"tf", "position", "quaternion"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings], name
