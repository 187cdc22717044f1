"""Scenes made by chance from a technique, a camera, a HUD and a style of Vulkan: engines that nobody planned for."""

import random

from scenes import BEHIND, SCENES, TECHNIQUES, TURNED, Scene

CHOICES = {
    "shader": "separate vp mvp push push_model storage address words row_major dots",
    "memory": "mapped late remapped staged update regions changes relayed patched",
    "lens": "centred off_centre jittered zooming",
    "hud": "basic blends scissor inset fade flash",
    "hud_shader": "pixels matrix",
    "hud_pass": "shared own",
    "spirv": "plain optimised modern",
    "passes": "classic classic2 imageless dynamic",
    "commands": "primary secondary reversed submits queues",
    "threads": "1 2 5",
    "early_state": "off on",
    "descriptors": "dynamic sets template push push_images push_template buffer bindless",
    "pipelines": "whole library no_module dynamic_state",
    "draws": "direct indexed indirect indirect_count multi",
    "format": "unorm srgb",
}


def mix(seed):
    chance = random.Random(seed)
    technique = SCENES[chance.choice(list(TECHNIQUES))]
    switches = [f"{name}={chance.choice(values.split()[1:])}" for name, values in CHOICES.items()
                if chance.random() < 0.5]
    return Scene(" ".join([*switches, technique.switches]), chance.choice((TURNED, BEHIND)), window=technique.window,
                 runs=technique.runs)
