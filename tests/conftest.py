"""The fixtures of every test that pytest runs."""

import os
import subprocess

import pytest

from harness import Lab


@pytest.fixture(scope="session")
def x_server():
    """An X server of the tests' own, so that no window opens on the developer's desktop."""
    read_end, write_end = os.pipe()
    with subprocess.Popen(["Xvfb", "-displayfd", str(write_end), "-screen", "0", "1280x1024x24", "-noreset"],
                          pass_fds=[write_end], stderr=subprocess.DEVNULL) as server:
        os.close(write_end)
        with open(read_end) as answer:
            number = answer.readline().strip()
        assert number, "Xvfb did not start"
        yield f":{number}"
        server.terminate()


@pytest.fixture(scope="session")
def display(x_server):
    return x_server


@pytest.fixture
def lab(tmp_path, display):
    lab = Lab(tmp_path, display)
    yield lab
    lab.close()


@pytest.fixture(scope="module")
def module_lab(tmp_path_factory, display):
    """For a run that several tests of one file look at."""
    lab = Lab(tmp_path_factory.mktemp("module"), display)
    yield lab
    lab.close()
