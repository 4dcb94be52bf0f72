import csv

import pytest

from tests.review.conftest import browser, page, sit_down  # noqa: F401


@pytest.fixture(scope="session")
def rows():
    def read(path):
        with open(path, encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    return read
