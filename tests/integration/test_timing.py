"""The end phase and the pacing, on the virtual clock, against the mock's model of SteamVR."""

import pytest

from harness.timing import Simulation, log_lines

# Its hand-over would fall anywhere from 1.9 to 4.9 ms after vsync, across the compositor's update.
NATIVE = "swapchains=2 work_ms=3 spread_ms=1.5"
ROUGH = ["early_episodes 6", "focus_blips 2"]
SPIKES = "spikes=0.01 spike_ms=4 hitches=0.0002 hitch_ms=20"
LIGHT = "cpu_ms=0.8 gpu_ms=1.6"


def test_two_swapchains_give_a_double_image_with_the_end_phase_off(lab):
    seen = Simulation(lab, 60, NATIVE, options={"end_phase": "off"}, native=True).compositor
    assert seen["mismatches"] > 0.2 * seen["refreshes"] and seen["flips"] > 0.2 * seen["refreshes"]


def test_default_cures_the_double_image(lab):
    run = Simulation(lab, 600, NATIVE, ROUGH, native=True)
    assert run.compositor["refreshes"] > 71900 and run.compositor["early"] > 5000
    assert [run.compositor[name] for name in ("mismatches", "wrong_poses", "flips")] == [0, 0, 0]
    assert {(line["end_phase"], line["grid"], line["mode"]) for line in run.lines} == {("after:300", "yes", "native")}


@pytest.mark.parametrize("load", [LIGHT, "cpu_ms=3 gpu_ms=5"])
def test_an_hour_of_our_session_with_early_episodes_and_gpu_spikes(lab, load):
    run = Simulation(lab, 3600, f"{load} {SPIKES}", ROUGH)
    seen = run.compositor
    assert seen["refreshes"] > 431900 and seen["early"] > 40000 and seen["blips"] > 60
    assert seen["mismatches"] == seen["wrong_poses"] == 0
    assert 0 < seen["repeats"] < 0.001 * seen["refreshes"]
    # The log agrees with the compositor's own count, and blames the right thing.
    assert run.total("late") + run.total("missed") == pytest.approx(seen["repeats"], rel=0.1)
    assert run.total("by_gpu") >= 0.9 * (run.total("late") + run.total("missed"))
    assert run.total("rendered") > 0.985 * seen["refreshes"]
    assert len(run.modes) < 30


@pytest.mark.parametrize("native", [False, True])
@pytest.mark.parametrize("phase, script, hand_ms", [
    ("after", [], 5.8), ("after:1000", [], 6.5), ("before:500", [], 2.2), ("after:4000", [], 7.75),
    ("auto", ["rate 90"], 7.6)])
def test_hand_over_is_at_the_phase_asked_for(lab, native, phase, script, hand_ms):
    load = "work_ms=0.3" if native else LIGHT
    run = Simulation(lab, 3, load, script, dict(end_phase=phase, log_frames=True), native)
    frames = log_lines(run.process.log, "frame")[-100:]
    assert {frame["from"] for frame in frames} == {"vsync"}
    assert sum(frame["hand"] for frame in frames) / 100 == pytest.approx(hand_ms + 0.06, abs=0.2)


@pytest.mark.parametrize("native", [False, True])
def test_auto_holds_nothing_on_other_runtimes(lab, native):
    run = Simulation(lab, 2, "work_ms=0.3", ["name Monado"], native=native)
    assert run.lines[-1]["end_phase"] == "off" and run.lines[-1]["end_ms"] < 1.5
    assert not run.mock.events("openvr")


@pytest.mark.parametrize("script", [["openvr fail"], ["wait 1000 ms", "openvr frozen"], ["name Monado"]])
def test_without_a_grid_the_hand_over_is_4_ms_after_the_wake(lab, script):
    last = Simulation(lab, 3, "work_ms=1", script, {"end_phase": "after"}, native=True).lines[-1]
    assert last["grid"] == "no" and last["end_ms"] == pytest.approx(4.06, abs=0.05)


def test_grid_comes_back_after_a_freeze_and_a_change_of_rate(lab):
    run = Simulation(lab, 3, "work_ms=1", ["wait 1000 ms", "openvr frozen", "wait 2000 ms", "rate 90", "openvr on"],
                     native=True)
    assert [line["grid"] for line in run.lines[1:3]] == ["no", "no"]
    assert (run.lines[-1]["grid"], run.lines[-1]["hz"]) == ("yes", 90)


@pytest.mark.parametrize("script", [["display_offset -90000"], ["display_offset 259200"],
                                    ["extension XR_KHR_convert_timespec_time off"],
                                    ["wait 1000 ms", "display_offset 259200", "wait 1000 ms", "display_offset -90000"]])
@pytest.mark.parametrize("native", [False, True])
def test_bad_display_times_cost_no_frame(lab, script, native):
    run = Simulation(lab, 3, "work_ms=1", script, native=native)
    assert run.compositor["repeats"] == run.total("missed") == run.total("late") == 0
    assert run.lines and all(line["ticks"] == 120 and 0 < line["horizon_ms"] < 50 for line in run.lines)


def test_inline_has_less_delay_and_auto_takes_it_when_it_fits(lab):
    runs = {mode: Simulation(lab, 60, LIGHT, options={"frame_pacing": mode})
            for mode in ("auto", "inline", "pipelined")}
    assert [run.modes for run in runs.values()] == [["pipelined", "inline"], ["inline"], ["pipelined"]]
    assert runs["inline"].result["latency_ms"] < 4.5 and runs["pipelined"].result["latency_ms"] < 9
    assert runs["auto"].result["latency_ms"] < 5
    for run in runs.values():
        assert run.total("rendered") > 0.998 * run.total("ticks") and run.result["mispredicted"] < 20


@pytest.mark.parametrize("hz, cpu_ms, gpu_ms", [(120, 2, 3), (120, 7, 6), (90, 3, 9), (72, 5, 5), (144, 2, 4)])
@pytest.mark.parametrize("name", ["SteamVR", "Monado"])
def test_game_is_started_just_in_time(lab, hz, cpu_ms, gpu_ms, name):
    run = Simulation(lab, 60, f"cpu_ms={cpu_ms} gpu_ms={gpu_ms}", [f"rate {hz}", f"name {name}"])
    assert run.total("rendered") > 0.995 * run.total("ticks") and run.result["drawn"] < run.total("ticks") + hz
    # Its own time, a tenth and a bit for its slower frames, and then only the composing or the hold.
    assert run.result["latency_ms"] < 1.15 * (cpu_ms + gpu_ms) + 1.2 + run.lines[-1]["end_ms"]
    assert run.result["mispredicted"] < 0.02 * run.result["shown"]


def test_auto_does_not_flap_under_a_load_that_swings(lab):
    run = Simulation(lab, 1800, f"{LIGHT} swing_ms=3 swing_s=6")
    assert run.modes[:3] == ["pipelined", "inline", "pipelined"] and len(run.modes) <= 7


@pytest.mark.parametrize("options, rendered", [({"half_rate": True}, 60), ({"game_fps": 40}, 40),
                                               ({"half_rate": True, "frame_pacing": "inline"}, 60)])
def test_lower_game_rates_are_even(lab, options, rendered):
    run = Simulation(lab, 10, LIGHT, options=options)
    for line in run.lines[2:]:
        assert (line["ticks"], line["rendered"], line["interpolated"]) == (120, rendered, 120 - rendered)
        assert line["wanted_fps"] == rendered


def test_hitch_costs_no_more_game_frames_than_it_lasts(lab):
    run = Simulation(lab, 600, "cpu_ms=3 gpu_ms=5 hitches=0.002 hitch_ms=20 slice_ms=1")
    assert run.total("ticks") - run.total("rendered") < 3 * 0.002 * run.total("ticks")


def test_slow_game_leaves_no_refresh_without_an_image(lab):
    run = Simulation(lab, 60, "cpu_ms=6 gpu_ms=17 slice_ms=1")
    assert run.compositor["repeats"] == 0 and 50 < run.lines[-1]["rendered"] < 58


def asked(run):
    return [(event["hz"], round(event["time_ns"] / 1e9 - 1000)) for event in run.mock.events("refresh_rate")]


def test_refresh_rate_steps_down_until_it_is_held(lab):
    run = Simulation(lab, 100, "gpu_ms=12 slice_ms=1", ["rates 120 60 90 72"],
                     dict(refresh_rate=120, frame_interpolation="off"))
    assert asked(run) == [(120, 0), (90, 20), (72, 40)] and run.lines[-1]["rendered"] == 72


@pytest.mark.parametrize("load, script, options, expected", [
    ("worn=0", [], dict(refresh_rate=90), [90]), ("", ["state visible"], dict(refresh_rate=90), [90]),
    ("", [], dict(refresh_rate=90, frame_interpolation="full"), [90]),
    ("", [], dict(refresh_rate=90, half_rate=True), [90]), ("", [], {}, []), ("", [], dict(refresh_rate=100), []),
    ("", ["extension XR_FB_display_refresh_rate off"], dict(refresh_rate=90), [])])
def test_refresh_rate_is_otherwise_left_alone(lab, load, script, options, expected):
    run = Simulation(lab, 50, f"gpu_ms=16 slice_ms=1 {load}", ["rates 120 90 72", *script],
                     {"frame_interpolation": "off", **options})
    assert [hz for hz, _ in asked(run)] == expected
    assert len(run.process.warnings) == (bool(options) and not expected)


@pytest.mark.parametrize("load, script, native, cause", [
    ("work_ms=9", [], True, "game"), ("compose_ms=9 gpu_ms=0.1", [], False, "gpu"),
    ("", ["wait 500 ms", "hang xrEndFrame 50"], False, "compositor"),
    ("work_ms=1", ["wait 500 ms", "hang xrWaitFrame 50"], True, "compositor")])
def test_each_late_refresh_has_its_cause(lab, load, script, native, cause):
    run = Simulation(lab, 3, load, script, native=native)
    assert run.total(f"by_{cause}") == run.total("late") + run.total("missed") >= 5
    for line in run.lines:
        assert line["ticks"] == line["rendered"] + line["interpolated"] + line["repeats"] + line["missed"]


def test_time_without_a_session_is_not_missed(lab):
    run = Simulation(lab, 2, script=["wait 1500 ms", "state idle", "wait 5000 ms", "state focused"])
    assert run.total("missed") == 0 and run.lines[-1]["t"] > 7
