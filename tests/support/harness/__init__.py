"""What the integration tests share. A test takes the `lab` fixture; docs/testing.md has an example."""

from .dump import Dump
from .lab import Lab
from .monado import Monado
from .paths import BUILD, SOURCE, UNFLAT, built
from .pictures import assert_same_picture, different_fraction, find_colour, load_picture
from .process import Process, wait_until

__all__ = ["BUILD", "SOURCE", "UNFLAT", "Dump", "Lab", "Monado", "Process", "assert_same_picture", "built",
           "different_fraction", "find_colour", "load_picture", "wait_until"]
