"""Which images get two eyes. Whatever the cache holds from an earlier run, a scene must equal its ground truth."""

import ctypes
import re
import shutil
import struct

import pytest

from harness import BUILD
from scenes import EYE, Scene
from test_scenes import play, start, stereo_faults

LARGE_WINDOW = (640, 480)


def translated(switches, **more):
    return Scene(f"usage=translated {switches}", **more)


# The runs of one game, in order. The last is compared.
RUNS = {
    "square": [translated("post=sample detour=700,700")],
    "upright": [translated("post=sample detour=300,500")],
    "wider_than_2048": [translated("post=sample detour=2100,200")],
    "with_levels": [translated("post=sample detour=700,700 detour_by=mips")],
    "bloom_of_8_bits": [Scene("usage=copied post=sample detour=512,512 detour_by=mips")],
    "blitted_to": [Scene("post=sample detour=700,700 detour_by=blit")],
    "blitted_to_a_power_of_two": [Scene("post=sample detour=512,512 detour_by=blit")],
    "stored_to": [Scene("post=sample detour=700,700 detour_by=compute")],
    "once_a_loading_picture": [translated("post=sample detour=512,512 detour_by=upload"),
                               translated("post=sample detour=512,512")],
    "once_a_loading_picture_of_the_windows_size": [
        translated("post=sample detour=256,272 detour_by=upload", window=EYE),
        translated("post=sample detour=256,272", window=EYE)],
    "once_a_shadow_map": [translated("shadow=small"), translated("water=mirror mirror_size=square")],
    "half_the_window": [translated("shadow=screen_sized", window=LARGE_WINDOW), translated("")],
    "half_the_scene": [translated("shadow=screen_sized post=sample", window=LARGE_WINDOW),
                       translated("post=sample scene_scale=0.5", window=LARGE_WINDOW)],
}


def cache_of(lab):
    return next((lab.home / ".cache" / "unflat").glob("verdicts-*/test-game"))


def check(lab, name, scene):
    """Returns the log."""
    kept = BUILD / "scenes" / f"image_{name}"
    shutil.rmtree(kept, ignore_errors=True)
    kept.mkdir(parents=True)
    game, number, dump = play(lab, scene, kept)
    assert dump.frame["mode"] == "stereo", f"the game is flat: see {kept}/log"
    faults = stereo_faults(lab, scene, number, dump, kept) + sorted(game.validation)
    assert not faults, f"{'; '.join(faults)}: see {kept}"
    return game.log


@pytest.mark.parametrize("name", RUNS)
def test_the_scene_keeps_both_eyes(lab, name):
    *earlier, last = RUNS[name]
    for scene in earlier:
        play(lab, scene, lab.folder)
    check(lab, name, last)


def test_a_damaged_cache_costs_nothing_but_what_it_held(lab):
    scene = translated("post=sample")
    play(lab, scene, lab.folder)
    cache = cache_of(lab)
    # Each verdict that an image needs two eyes becomes the opposite.
    records = list(struct.iter_unpack("<QQ", cache.read_bytes()))
    assert any(value == 2 for _, value in records)
    cache.write_bytes(b"".join(struct.pack("<QQ", key, 1 if value == 2 else value) for key, value in records))
    assert "is damaged" in check(lab, "damaged_cache", scene)


def test_a_remembered_variant_that_is_out_of_range_is_not_built(lab):
    """Another build may have written the cache, and then its checksums are right."""
    xxh3 = ctypes.CDLL("libxxhash.so.0").XXH3_64bits
    xxh3.restype, xxh3.argtypes = ctypes.c_uint64, (ctypes.c_char_p, ctypes.c_size_t)

    def pack(words):
        return struct.pack(f"<{len(words)}Q", *words)

    def digest_of(data):
        return xxh3(data, len(data))

    play(lab, Scene(""), lab.folder)
    (file_format, _), *records = struct.iter_unpack("<QQ", cache_of(lab).read_bytes())
    values, forged = dict(records), 0
    # A pipeline's value is the digest of a variant's key, whose words are kept under that digest and those after it.
    for key, digest in records:
        variant = pack([values[digest + i] for i in range(8) if digest + i in values])
        if variant and digest_of(variant) == digest:
            variant = variant[:3] + b"\xc8\xc8" + variant[5:]  # its blend factors
            values[key] = digest_of(variant)
            values.update({values[key] + i: word for i, (word,) in enumerate(struct.iter_unpack("<Q", variant))})
            forged += 1
    assert forged
    body = pack([word for record in values.items() for word in record])
    cache_of(lab).write_bytes(pack([file_format, digest_of(body)]) + body)
    assert "is damaged" not in check(lab, "forged_cache", Scene(""))


def test_a_shadow_map_is_single_from_the_second_run_on(lab):
    scene = translated("shadow=square")
    assert re.search(r"image 256x256:126,.* is unscaled", check(lab, "shadow_map", scene))
    assert re.search(r"image 256x256:126,.* is single", check(lab, "shadow_map", scene))


def test_what_is_taken_for_a_texture_gets_eyes_from_a_profile_or_in_the_next_run(lab):
    switches = "engine=ANGLE post=sample detour=512,512 detour_by=mips"
    log = check(lab, "forced", translated(switches, options={"images_unscaled": "512x512:colour"}))
    assert re.search(r"image 512x512:37,.* is unscaled, as the profile says so", log)

    cache_of(lab).unlink()
    game = start(lab, translated(switches), [])
    game.wait_for(lambda: "image 512x512:37 needs two eyes" in game.log, "the log to name the image")
    (lab.folder / "stop").touch()
    game.wait()
    check(lab, "learnt", translated(switches))


def test_a_profile_keeps_an_image_from_being_scaled(lab):
    """The ground truth has it at its own size, and without the profile it would have the eye's."""
    check(lab, "not_scaled", translated("post=sample detour=160,120", options={"images_unscaled": "screen/2"}))
