"""`unflat report`, on logs that the real frame loop wrote under known loads, and on logs as people pass them on."""

import os
import re
from xml.etree import ElementTree

import pytest

from harness.timing import Simulation

LINE = ("12:00:00.000 helper info: vr pacing: t={t}.0 hz=90.0 mode=pipelined ticks=90 rendered={rendered} "
        "interpolated=0 late={late} missed=0 repeats={late} gpu_ms={gpu_ms} encode_ms={encode_ms}\n")


def line(t=1, late=0, gpu_ms=1, encode_ms=0.2):
    return LINE.format(t=t, rendered=90 - late, late=late, gpu_ms=gpu_ms, encode_ms=encode_ms)


def report(lab, text, status=0):
    log = lab.folder / "given.log"
    log.write_bytes(text if isinstance(text, bytes) else text.encode())
    return lab.unflat("report", log, status=status).output


def curves(path):
    return [element.get("d") for element in ElementTree.parse(path).iter() if element.get("fill") == "none"]


@pytest.mark.parametrize("load, how, verdict, advice", [
    ("", {}, "smooth", "Nothing needs changing"),
    ("", dict(options={"half_rate": True}), "smooth", "Nothing needs changing"),
    ("cpu_ms=14 gpu_ms=3", {}, "the game", "half_rate"),
    ("cpu_ms=3 gpu_ms=14 slice_ms=1", {}, "the GPU", "resolution_scale"),
    ("", dict(script=["wait 300 ms", "hang xrEndFrame 40"] * 20), "the compositor", "motion smoothing"),
    ("", dict(script=["wait 300 ms", "hang xrLocateViews 12"] * 20), "the layer", "Close other programs"),
    ("work_ms=12", dict(native=True), "the game", "lower refresh rate"),
    ("work_ms=3 spread_ms=1.5", dict(native=True, options=dict(end_phase="off", log_frames=True)),
     "on time, but uneven", "Set end_phase = after"),
    ("", dict(script=["openvr fail"]), "smooth", "no timing from OpenVR")])
def test_verdict_names_the_load(lab, load, how, verdict, advice):
    output = lab.unflat("report", Simulation(lab, 10, load, **how).process.log_file).output
    assert output.startswith(f"Verdict: {verdict}") and advice in output and "Also" not in output


@pytest.mark.parametrize("times, verdict", [(dict(gpu_ms=12), "the GPU"), (dict(encode_ms=9), "the layer"),
                                            ({}, "the compositor")])
def test_lines_that_name_no_cause_are_judged_by_their_times(lab, times, verdict):
    assert report(lab, line(late=9, **times) * 5).startswith(f"Verdict: {verdict}")


def test_percentiles_and_the_worst_second(lab):
    output = report(lab, "".join(line(t, late=7 * (t == 42), gpu_ms=t / 100) for t in range(200, 0, -1)))
    assert re.search(r"unflat GPU, ms +1.00 +1.90 +1.98 +2.00\n", output)
    assert re.search(r"game frames +90 +90 +90 +83\n", output)
    assert "200 s of play at 90 Hz" in output and "Late: 7 (0.04%)" in output and "lost 7, at t=42.0" in output


def test_latest_log_is_read_with_its_rotated_part(lab):
    assert "no log yet" in lab.unflat("report", status=1).output
    Simulation(lab, 2, native=True, options={"log": None})
    latest, = (lab.home / ".local/state/unflat").glob("*.log")
    latest.with_name(latest.name + ".1").write_text(line() * 3)
    # `unflat run` writes one about SteamVR's settings, in the same second as the game's begins.
    earlier = latest.with_name(latest.name[:16] + "unflat-1.log")
    earlier.write_text("")
    os.utime(earlier, (0, latest.stat().st_mtime - 1))
    output = lab.unflat("report").output
    assert "5 s of play" in output and len(curves(re.search("Plot: (.*)", output)[1])) == 9


def test_ten_hours_make_a_small_plot_that_keeps_one_bad_second(lab):
    log, plot = lab.folder / "long.log", lab.folder / "a <b> 'c'.svg"
    log.write_text("".join(line(t, late=50 * (t == 18001)) for t in range(36000)))
    assert "36000 s of play" in lab.unflat("report", "--plot", plot, log).output
    raised = [float(x) for x, y in re.findall(r"([\d.]+) ([\d.]+)H", curves(plot)[4]) if float(y) < 150]
    assert raised == [pytest.approx(450, abs=2)] and plot.stat().st_size < 300_000


def test_log_as_it_is_passed_on_reads_like_a_clean_one(lab):
    clean = line(1, late=5) + line(2)
    expected = report(lab, clean)
    forged = "12:00:00.000 game info: unflat 0.1.0 in [exe:a] [app:" + line(late=90).split("info: ")[1]
    for text in (clean.replace("\n", "\r\n"), "\ufeff" + clean, clean.rstrip(), re.sub("(?m)^.*info: ", "", clean),
                 forged + clean, "x" * 4095 + line(late=90) + clean, b"\0\xff\n" + clean.encode()):
        assert report(lab, text) == expected
    assert "could not be read: 3" in report(lab, clean + line(gpu_ms="nan") + line(gpu_ms=-1) + line()[:70])


def test_what_is_no_log_gets_one_clear_line(lab):
    os.mkfifo(lab.folder / "pipe")
    with open(lab.folder / "huge", "wb") as huge:
        huge.truncate(2 << 30)
    for path, words in [("/dev/zero", "not a plain file"), (lab.folder / "pipe", "not a plain file"),
                        (lab.folder / "huge", "up to 1 GB"), (lab.folder / "none", "No such file")]:
        output = lab.unflat("report", path, status=1).output
        assert words in output and output.count("\n") == 1
    assert "has no timing" in report(lab, "", status=1)
    assert "never showed" in report(lab, line().replace("pipelined", "hidden"), status=1)
    assert "must end in .svg" in lab.unflat("report", "--plot", "a.png", status=2).output
