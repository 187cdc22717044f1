"""Games make their pipelines ahead, so a first run should compile little in mid-frame."""

from harness.scripted_app import scripted_app


def test_the_huds_variants_are_built_with_its_pipeline(lab):
    def variants(*commands):
        log = lab.run(scripted_app("open 0 3d headless", *commands), options={"output": "window", "log_debug": True},
                      env={"XDG_CACHE_HOME": lab.folder / f"cache{len(commands)}"}).log
        return log.count("gets a variant")

    assert variants() == variants("frames 3") > 0
