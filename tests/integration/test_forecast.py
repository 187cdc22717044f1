"""Games make their pipelines ahead, so a first run should compile little in mid-frame."""

import numpy as np

from harness.mock import Mock
from harness.scripted_app import scripted_app


def test_the_huds_variants_are_built_with_its_pipeline(lab):
    def variants(*commands):
        log = lab.run(scripted_app("open 0 3d headless", *commands), options={"output": "window", "log_debug": True},
                      env={"XDG_CACHE_HOME": lab.folder / f"cache{len(commands)}"}).log
        return log.count("gets a variant")

    assert variants() == variants("frames 3") > 0


def test_an_untouched_games_second_run_builds_no_variant_in_play(lab):
    def variants():
        run = lab.run(scripted_app("open 0 3d headless", "frames 4"),
                      options={"output": "window", "stereo_method": "depth", "log_debug": True})
        return run.log.count("gets a variant")

    assert variants() > 0
    assert variants() == 0


def test_blends_that_are_dynamic_state_share_one_variant_on_the_hud(lab):
    def play(is_dynamic):
        run = lab.run(scripted_app("open 0 3d headless", f"rare blends {is_dynamic}"), validate=True, dump=[3],
                      options={"log_debug": True, "fade": False})
        assert not run.validation and not run.warnings
        return run.dump(3).hud, run.log.count("gets a variant") - run.log.count("is forecast")

    Mock(lab, "eye 160 120")
    dynamic, built_in_play = play(1)
    assert built_in_play == 2  # for the eyes and for the HUD
    assert play(1)[1] == 0
    fixed = play(0)[0]
    assert np.array_equal(dynamic, fixed) and len(np.unique(fixed[fixed.shape[0] * 3 // 4], axis=0)) > 8
