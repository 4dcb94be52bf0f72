import re

import pytest

from tests.docs.pages import PAGES, ROOT, without_blocks


def links(page):
    prose = re.sub(r"`[^`\n]+`", "", without_blocks(page))
    for address in re.findall(r"\]\(([^)\s]+)\)", prose):
        if "://" not in address:
            path, _, anchor = address.partition("#")
            yield ((ROOT / page).parent / path if path else ROOT / page).resolve(), anchor


def anchors(page):
    headings = re.findall(r"^#+ (.*)", without_blocks(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES)
def test_every_relative_link_leads_to_a_file_and_a_heading(page):
    for target, anchor in links(page):
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_leads_to_every_page():
    linked = {target for target, _ in links("README.md")}
    assert [page for page in PAGES[1:] if (ROOT / page).resolve() not in linked] == []
