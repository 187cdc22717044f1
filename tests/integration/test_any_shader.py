"""Any valid shader is valid once rewritten, and with the eyes at the game's own camera it draws what it drew."""

import os
import subprocess

import numpy as np

from harness import different_fraction
from harness.mock import convert_with_no_headset
from harness.process import PATIENCE_S
from harness.scripted_app import scripted_app
from harness.sketches import SCENE, shader_pair, uniforms

COUNT = int(os.environ.get("TEST_SHADERS", 16))
SEED = int(os.environ.get("TEST_SEED", 1))
WIDTH, HEIGHT = 160, 120


def write_pairs(folder):
    """Every other pair is optimised, as a shipped game's are."""
    (folder / "uniforms").write_bytes(uniforms(WIDTH, HEIGHT))
    for number in range(COUNT + 1):
        for stage, text in zip(("vert", "frag"), shader_pair(f"{SEED} {number}") if number else SCENE):
            source, module = folder / f"{number}.{stage}", folder / f"{number}.{stage}.spv"
            source.write_text(text)
            subprocess.run(["glslangValidator", "--quiet", "--target-env", f"vulkan1.{number % 4}", source,
                            "-o", module], check=True)
            if number // 4 % 2:
                subprocess.run(["spirv-opt", "-O", module, "-o", module], check=True)


def draw(lab, **how):
    run = lab.run(scripted_app("open 0 3d", "frames 3", f"sketch {COUNT}"), cwd=lab.folder, timeout=PATIENCE_S + COUNT,
                  **how)
    return run, [np.fromfile(lab.folder / f"{number}.rgba", np.uint8).reshape(HEIGHT, WIDTH, 4)
                 for number in range(1, COUNT + 1)]


def test_random_shaders_draw_the_same_under_the_layer(lab):
    write_pairs(lab.folder)
    _, truths = draw(lab, layer=False)
    assert np.mean([truth.any(axis=2).mean() > 0.1 and truth.std() > 10 for truth in truths]) > 0.9
    # With no headset the eyes are the game's camera, and the draws still take their rewritten shaders.
    convert_with_no_headset(lab)
    run, pictures = draw(lab, validate=True)
    assert "converting a device" in run.log and "rewritten" not in run.log and not run.validation
    wrong = {number: share for number, (picture, truth) in enumerate(zip(pictures, truths), 1)
             if (share := different_fraction(picture, truth, alpha=True)) > 0.001}
    assert not wrong, f"the shaders are in {lab.folder}"
