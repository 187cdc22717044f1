import pytest


@pytest.fixture(scope="session")
def display():
    """Scenes use a headless surface, so that they also run on machines with no X server."""
    return ""
