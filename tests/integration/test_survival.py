"""The game goes on, whatever happens to the runtime, the helper, the driver or memory.

Each sweep takes a seeded sample of its faults. TEST_SOAK=1 takes them all, and adds the soak.
"""

import os
import random
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, find_colour, wait_until
from harness.game import game_command
from harness.mock import Mock
from harness.scripted_app import GREEN, ScriptedApp, scripted_app, inject_faults

SOAK = bool(os.environ.get("TEST_SOAK"))
READY = "the headset is ready"


def sample(items, count):
    items = list(items)
    return items if SOAK else random.Random(1).sample(items, count)


def is_flat(game):
    """Flat, the square is in the middle of the window. The left eye sees it off to one side."""
    centre = wait_until(lambda: find_colour(game.window(), GREEN), "a picture in the window")
    return centre == pytest.approx((80, 60), abs=0.5)


def await_flat(game):
    game.process.wait_for(lambda: is_flat(game), "the flat picture in the window")


def await_stereo(game):
    game.process.wait_for(lambda: not is_flat(game), "the left eye in the window")


def await_shown(game, mock):
    """Waits until the runtime is handed a new stereo picture."""
    first = len(mock.frames())
    game.process.wait_for(lambda: any(layer["type"] == "projection" and layer["fresh"]
                                      for frame in mock.frames()[first:] for layer in frame["layers"]),
                          "a stereo picture in the headset")


def report_stall(game):
    """Shown by `pytest -s`. It is a figure for an idle machine, so nothing is asserted."""
    print(f"\nlongest frame: {game.stats()['longest_ms']} ms")


def test_the_helper_is_killed_and_stopped_in_play(lab):
    mock = Mock(lab)
    game = ScriptedApp(lab, "open 0 3d", "frames 12", "stats", "play")
    for killed in range(1, 3):
        os.kill(game.process.helper(), signal.SIGKILL)
        game.process.wait_log("the helper process ended", killed)
        game.process.wait_log(READY, killed + 1)
        await_shown(game, mock)
    helper = game.process.helper()
    os.kill(helper, signal.SIGSTOP)
    game.do("frames 10")
    await_flat(game)
    os.kill(helper, signal.SIGCONT)
    await_stereo(game)
    await_shown(game, mock)
    report_stall(game)
    game.quit()


def test_monado_starts_late_and_is_stopped_killed_and_restarted(lab):
    monado = lab.monado(20)
    monado.stop()
    game = ScriptedApp(lab, "open 0 3d", "frames 12", "stats", "play", options={"stereo_method": "geometry"})
    assert is_flat(game)
    monado.start()
    await_stereo(game)
    os.kill(monado.service.pid, signal.SIGSTOP)
    game.do("frames 10")
    await_flat(game)
    os.kill(monado.service.pid, signal.SIGCONT)
    await_stereo(game)
    monado.stop()
    await_flat(game)
    monado.start()
    await_stereo(game)
    report_stall(game)
    game.quit()


def test_a_runtime_that_hangs_at_the_start_and_at_the_end(lab):
    mock = Mock(lab, "eye 200 220")
    lab.run(scripted_app("open 0 3d", "frames 1"), dump=[1])

    mock.append("hang xrCreateInstance")
    game = ScriptedApp(lab, "open 0 3d", "frames 3", "play", options={"start_wait": None})
    assert is_flat(game) and "has not answered yet" in game.process.log
    print(f"\nopening the window: {game.stats()['opening_ms']} ms")
    mock.append("heal xrCreateInstance", "hang xrDestroyInstance")
    await_shown(game, mock)
    # The game had started with the eye size of the run before.
    view = next(layer for layer in mock.frames()[-1]["layers"] if layer["type"] == "projection")["views"][0]
    assert view["rect"][2:] == [200, 220]
    game.quit()


def test_an_eye_size_that_comes_late_serves_the_next_run_though_the_game_is_killed(lab):
    mock = Mock(lab, "eye 200 220", "hang xrCreateInstance")
    game = ScriptedApp(lab, "open 0 3d", "play", options={"start_wait": None})
    mock.append("heal xrCreateInstance")
    await_shown(game, mock)
    game.process.wait_for((lab.home / ".local/state/unflat/eye_size").exists, "the eye size to be kept")
    game.process.stop(signal.SIGKILL)
    assert "each eye has 160 x 120" in game.process.log
    assert "each eye has 200 x 220" in lab.run(scripted_app("open 0 3d"), options={"start_wait": 0}).log


def test_the_game_never_waits_for_the_disk(lab):
    """A first run saves the eye size and what it learns, and here no file ever reaches the disk."""
    Mock(lab, "rate 240")
    stuck = ["strace", "-fo", "trace", "--seccomp-bpf", "-e", "trace=fsync", "-e", "inject=fsync:delay_enter=3600s"]
    game = lab.start([*stuck, *scripted_app("open 0 3d", "frames 40", "stats")], stdin=subprocess.PIPE)
    game.wait_output("^stats")
    game.wait_for(lambda: list(lab.home.glob(".local/state/unflat/eye_size.*")), "the eye size to be on its way")
    assert not (lab.home / ".local/state/unflat/eye_size").exists()


@pytest.mark.skipif(not SOAK, reason="takes 15 s; set TEST_SOAK=1")
def test_a_helper_that_hangs_for_good_is_replaced(lab):
    mock = Mock(lab)
    game = ScriptedApp(lab, "open 0 3d", "frames 12", "stats", "play")
    os.kill(game.process.helper(), signal.SIGSTOP)
    game.process.wait_log("the helper process stopped answering")
    await_shown(game, mock)
    report_stall(game)
    game.quit()


def runtime_calls():
    """The runtime's entry points that the product names."""
    served = set(re.findall(r"X\((xr\w+)", (SOURCE / "tests/support/mock/functions.h").read_text()))
    code = "".join(path.read_text() for path in (SOURCE / "layer").rglob("*.c"))
    return sorted(served & set(re.findall(r"\bxr[A-Z]\w+", code)))


@pytest.mark.parametrize("call, fault", sample([(call, fault) for call in runtime_calls() for fault in (
    "fail {}", "fail {} XR_ERROR_INSTANCE_LOST", "fail {} XR_ERROR_SESSION_LOST", "hang {}", "crash {}")], 5))
def test_each_call_of_the_runtime_goes_wrong(lab, call, fault):
    mock = Mock(lab, fault.format(call), strict=False)
    game = ScriptedApp(lab, "open 0 3d", "frames 12", "stats", "play", options={"start_wait": None})
    game.do("frames 5")
    mock.append(f"heal {call}")
    await_shown(game, mock)
    report_stall(game)
    game.quit()


LIFE = ("open 0 3d", "frames 8", "churn 1", "frames 2", "show 0 2d", "frames 2")


def sweep(lab, kind, counter, count, statuses, output, command=None):
    """Runs one game for each fault of a kind. A fault may cost frames or stereo, but nothing else."""
    Mock(lab, "rate 240")

    def run(number):
        shutil.rmtree(lab.home / ".cache", ignore_errors=True)
        return lab.run(command or scripted_app(*LIFE), status=None, env=inject_faults(f"{kind}={number}"),
                       options={"output": output})

    total = int(re.search(rf"{counter}=(\d+)", run(10 ** 9).output)[1])
    if not total:
        pytest.skip("a sanitizer has the allocator")
    failures, struck = [], 0
    for number in sample(range(1, total + 1), count):
        game = run(number)
        struck += "sabotaged" in game.output or "device lost" in game.output
        if game.status not in statuses or (game.status == 0 and "leaked=0" not in game.output):
            failures.append(f"{kind}={number}: status {game.status}: {game.output[-300:]}")
    print(f"\n{kind}, {output}: {struck} faults")
    assert struck
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("output", ["headset", "window"])
def test_each_vulkan_call_fails(lab, output):
    sweep(lab, "call", "calls", 5, {0}, output)


@pytest.mark.parametrize("output", ["headset", "window"])
def test_each_allocation_fails(lab, output):
    sweep(lab, "memory", "allocations", 4, {0}, output)


@pytest.mark.parametrize("switches", [
    "passes=imageless commands=secondary descriptors=template memory=staged queries=on post=copy hud=stencil",
    "passes=dynamic pipelines=library descriptors=push_template early_state=on draws=indirect post=compute"],
    ids=["classic", "dynamic"])
def test_each_place_fails_in_a_game_of_many_features(lab, switches):
    """The test game ends with status 1 when it is told of a failure."""
    command = game_command(switches, surface="headless", size=(64, 48), frames=3)
    sweep(lab, "site", "sites", 2, {0, 1}, "window", command)


def test_each_place_fails_with_a_second_window(lab):
    sweep(lab, "site", "sites", 2, {0}, "headset",
          scripted_app("open 1", "open 0 3d", "frames 5", "close 0", "frames 1"))


def test_the_device_is_lost_at_each_call(lab):
    """The game hears of the loss, and then ends with its own status 4."""
    sweep(lab, "lose", "calls", 4, {0, 4}, "headset")


def test_the_runtimes_own_programs_are_left_alone(lab):
    Mock(lab)
    for name in ("vrcompositor", "vrserver", "vrwebhelper", "monado-service", "wivrn-server"):
        shutil.copy(scripted_app()[0], lab.folder / name)
        game = lab.run([lab.folder / name, "open 0 3d", "frames 8", "save 0 window.ppm"])
        assert find_colour(game.folder / "window.ppm", GREEN) == (80, 60)
        assert "converting" not in game.log


@pytest.mark.parametrize("above", [True, False], ids=["above", "below"])
@pytest.mark.parametrize("name, variable", [("MangoHud", "MANGOHUD"), ("vkBasalt", "ENABLE_VKBASALT")])
def test_another_layer_in_the_chain(lab, name, variable, above):
    """The loader chains implicit layers in the order in which it finds them, the first nearest the game."""
    Mock(lab)
    other = lab.folder / "other"
    (other / "vulkan/implicit_layer.d").mkdir(parents=True)
    shutil.copy(next(Path("/usr/share/vulkan/implicit_layer.d").glob(f"{name}*")), other / "vulkan/implicit_layer.d")
    folders = [other, BUILD / "manifest"][::1 if above else -1]
    game = ScriptedApp(lab, "open 0 3d", "resize 0 480 360", "frames 20", layer=False, dump=[20], env={
        "UNFLAT": 1, variable: 1, "MANGOHUD_CONFIG": "fps_only,position=bottom-right", "VK_LOADER_DEBUG": "layer",
        "XDG_DATA_DIRS": ":".join(map(str, folders))})
    chain = game.process.output.split("vkCreateDevice layer callstack")[1].lower()
    assert (chain.index(name.lower()) < chain.index("unflat")) == above
    dump = game.process.dump(20)
    assert find_colour(dump.left, GREEN)[0] > find_colour(dump.right, GREEN)[0]
    assert find_colour(game.window(), GREEN)
    assert f"lib{name}".lower() not in Path(f"/proc/{game.process.helper()}/maps").read_text().lower()
    game.quit()


@pytest.mark.skipif(not SOAK, reason="takes minutes; set TEST_SOAK=1")
def test_a_hundred_thousand_frames_stay_level(lab):
    mock = Mock(lab, "rate 1000", "eye 64 64", "report_frames off")
    game = ScriptedApp(lab, "open 0 3d")
    history = []
    for _ in range(100):
        game.do("frames 400", "churn 12", "show 0 2d", "frames 200", "show 0 3d")
        mock.append("state visible")
        game.do("frames 100")
        mock.append("state synchronized")
        game.do("frames 88")
        mock.append("state focused")
        game.do("frames 200")
        helper = Path(f"/proc/{game.process.helper()}")
        history.append({**game.stats(), "helper_descriptors": len(list((helper / "fd").iterdir())),
                        "helper_kb": int(re.search(r"RssAnon:\s*(\d+)", (helper / "status").read_text())[1])})
    early, last = history[9], history[-1]
    print(f"\n{early}\n{last}\nlog: {len(game.process.log)} bytes")
    assert last["frames"] == 100000 and last["threads"] == early["threads"]
    for name, slack in {"descriptors": 9, "helper_descriptors": 18, "heap_kb": 1024, "helper_kb": 4096}.items():
        assert last[name] <= early[name] + slack, name
    # Beside the pacing line of each second, only a change between stereo and the screen is worth a line.
    assert len([line for line in game.quit().log.splitlines() if "vr pacing" not in line]) < 5 * len(history)


def test_each_test_that_the_manual_names_is_there():
    named = re.findall(r"`([\w/.]+)::(\w+)`", (SOURCE / "docs/testing.md").read_text())
    assert len(named) >= 22
    for file, name in named:
        path = SOURCE / "tests" / ("" if "/" in file else "integration") / file
        assert re.search(rf'\b{name}[("]', path.read_text())
