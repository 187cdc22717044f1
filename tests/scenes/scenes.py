"""The scenes: switches of the test game, and what the headset must show for them."""

from dataclasses import dataclass, field

# Yaw, pitch and roll in degrees, then x, y and z in metres.
TURNED = (25, -8, 6, 0.25, 0.1, -0.15)
BEHIND = (120, -12, -5, -0.2, -0.15, 0.1)

EYE = (256, 272)
TURN_ON = ({"stereo": False}, {"stereo": True})


@dataclass
class Scene:
    switches: str
    head: tuple = TURNED
    options: dict = field(default_factory=dict)
    anchored: str = None  # a shader that the profile names by its hash
    script: tuple = ()  # more lines for the mock runtime
    window: tuple = (320, 240)
    edits: tuple = ()  # the user's file at the start, and then as it is changed in play
    runs: int = 1  # the layer remembers what it has learnt of a game
    settles: int = 0  # frames
    tiler: bool = False  # the driver has no multiview for geometry and tessellation shaders, like the Steam Frame's
    discrete: bool = False  # device memory cannot be mapped, as on a graphics card
    method: str = "geometry"  # the one that `auto` must come to
    flat_because: str = None  # the game must be on the flat screen, and the log must say this

    def __post_init__(self):
        assert self.flat_because != "", "every log would say that"


def behind(switches):
    return Scene(switches, BEHIND)


CAMERAS = {
    "plain": "api=1.0",
    "plain_behind": behind("api=1.0"),
    "moving": "motion=drive",
    "head_turning": Scene("commands=prerecorded", script=("turn 20",)),
    "canted_eyes": Scene("sky=triangle", script=("cant 10",)),
    "one_view": Scene("", options={"stereo": False}),
    "stereo_turned_on": Scene("post=bloom table=on", edits=TURN_ON),
    "stereo_turned_on_dynamic": Scene("passes=dynamic commands=secondary clears=attachments msaa=attachment",
                                      edits=TURN_ON),
    "stereo_turned_off": Scene("", edits=TURN_ON[::-1]),
    "stereo_turned_on_and_off": Scene("water=mirror", edits=(*TURN_ON, {"stereo": False})),
    "size_made_automatic": Scene("post=sample", edits=({}, {"resolution_scale": "auto", "resolution_scale_max": 0.5})),
    "size_made_fixed": Scene("post=sample", edits=({"resolution_scale": "auto", "resolution_scale_max": 0.5}, {})),
    "options_that_wait_for_the_next_start": Scene("post=sample", edits=({}, {
        "resolution_scale": 0.5, "output": "window", "compose_with": "compute"})),
    "automatic_scale": Scene("units=40", options={"world_scale": "auto"}),
    "odd_window": Scene("post=frag_coord", window=(133, 101)),
    "vp_late": "shader=vp memory=late motion=drive",
    "mvp": "shader=mvp memory=remapped",
    "push": "shader=push",
    "push_model": "shader=push_model spirv=optimised",
    "storage": "shader=storage draws=indirect",
    "address": "shader=address",
    "words": "shader=words depth=clip_control y=viewport spirv=optimised",
    "row_major": "shader=row_major hand=left y=viewport",
    "dots": "shader=dots hand=left",
    "gl": "shader=gl lens=off_centre",
    "half_pixel": "shader=half_pixel y=viewport",
    "skinned": "shader=skinned",
    "staged": "memory=staged lens=zooming",
    "updated": "shader=mvp memory=update lens=zooming",
    "one_of_many_regions": Scene("memory=regions lens=zooming", discrete=True),
    "uploaded_once": Scene("memory=changes", discrete=True, settles=16),
    "uploaded_when_changed": Scene("memory=changes shader=mvp lens=zooming", discrete=True),
    "uploaded_through_a_chain": Scene("memory=relayed lens=zooming", discrete=True),
    "filled_and_patched": Scene("memory=patched lens=zooming", discrete=True),
    "sprites": "shader=sprite",
    "sprites_in_one_matrix": "shader=sprite_mvp motion=walk spirv=optimised",
    "sprites_without_depth": "shader=sprite_words solid=off",
    "upside_down": "y=last_pass",
    "upside_down_blit": "y=last_pass post=blit",
    "upside_down_with_one_copy_shader": "y=last_pass chain=2",
    "upside_down_through_140_passes": Scene("y=last_pass chain=140", settles=16),
    "upside_down_recorded_once": "y=last_pass chain=2 commands=prerecorded",
    "upside_down_in_secondaries": "y=last_pass chain=2 commands=secondary",
    "upside_down_through_another_shape": "y=last_pass detour=700,700",
    "reversed": "depth=reversed spirv=optimised",
    "infinite": "shader=vp depth=infinite spirv=optimised",
    "reversed_infinite": "shader=mvp depth=reversed_infinite spirv=optimised",
    "jittered": "lens=jittered spirv=modern",
    "zooming": "lens=zooming",
    "large_units": Scene("units=40 fov=27 shader=vp", options={"world_scale": 40}),
    "gun": "gun=on",
    "gun_cleared": "gun=cleared shader=mvp",
    "gun_untested": "gun=untested",
}

TECHNIQUES = {
    "shadow": "shadow=square",
    # On a game's first run such a map is scaled with the screen, as if the window had the eye's size.
    "shadow_first_run": "shadow=window_sized",
    "shadow_second_run": Scene("shadow=screen_sized", runs=2),
    "shadow_cascades": "shadow=cascades",
    "shadow_spot": "shadow=spot",
    "depth_prepass": "prepass=on",
    "monitor_square": "monitor=square",
    "monitor_wide": "monitor=wide",
    "monitor_of_the_screens_shape": "monitor=half",
    "cube_map": "cube=on",
    "look_up_table": "table=on",
    "sky_box": "sky=box",
    "sky_far_box": "sky=far_box",
    "sky_triangle": "sky=triangle",
    "sky_triangle_behind": behind("sky=triangle spirv=optimised post=sample scene_scale=0.5"),
    "sky_ray": behind("sky=ray"),
    "sky_by_wrapped_pixels": behind("sky=pixel"),
    "effect_mask_cleared_in_part": "mask=on",
    "drawn_in_the_back_buffer": "monitor=back_buffer",
    "sky_after_the_scene": "sky=plain effect=fog post=sample",
    "scissored_above_a_status_bar": "post=sample band=on",
    "shifted_above_a_status_bar": "post=sample band=shifted",
    "sky_given": behind("sky=given"),
    "mirror": "water=mirror depth=reversed",
    "velocity": "water=velocity motion=drive",
    "pixel_velocity": "water=pixel_velocity motion=drive spirv=optimised",
    "mirror_square": "water=mirror mirror_size=square shader=mvp",
    "mirror_with_waves": "water=waves",
    "mirror_of_a_wider_view": "water=mirror mirror_size=square mirror_view=wider",
    "mirror_scissored": "water=mirror mirror_size=square mirror_view=scissored",
    "glow": "glow=on",
    "glow_in_its_own_submit": Scene("glow=on commands=submits lens=zooming", script=("turn 20",)),
    "refraction": "water=refraction",
    "soft_particles": "particles=soft",
    "soft_particles_view_z": "particles=soft_view_z",
    "point_sprites": "particles=points",
    "transparent": "overdraw=4",
    "simulation": "particles=simulated",
    "post_sample": "post=sample spirv=modern",
    "post_half_size": "post=sample scene_scale=0.5",
    "post_region": "post=region",
    "post_texels": "post=texels",
    "post_fetch_by_varying": Scene("post=fetch_by_varying y=last_pass", window=(100, 75)),
    "post_fetch_turned": Scene("post=fetch_turned y=last_pass", window=(100, 75)),
    "post_fetch_outside": "post=border",
    "post_frag_coord": "post=frag_coord",
    "post_bloom": "post=bloom",
    "post_long_aliased": "post=long alias=on",
    "post_compute": "post=compute",
    "post_array": Scene("post=array", window=EYE),
    "post_history": "post=history motion=drive",
    "post_reprojected": "post=reprojected motion=drive",
    "motion_blur": "effect=motion_blur motion=drive",
    "deferred": "lighting=inverse",
    "deferred_behind": behind("lighting=inverse y=viewport depth=reversed_infinite spirv=optimised"),
    "deferred_view_space": behind("lighting=view_space"),
    "deferred_slopes": behind("lighting=slopes"),
    "deferred_ray": behind("lighting=ray"),
    "deferred_volumes": behind("lighting=volumes"),
    "deferred_view_rays": behind("lighting=view_rays"),
    "deferred_view_rays_optimised": "lighting=view_rays spirv=optimised depth=reversed",
    "deferred_ray_by_distance": behind("lighting=ray lit_from=distance"),
    "deferred_slopes_by_distance": behind("lighting=slopes lit_from=distance spirv=optimised"),
    "deferred_ray_by_drawn_distance": "lighting=ray lit_from=drawn_distance",
    "deferred_view_rays_by_drawn_distance": "lighting=view_rays lit_from=drawn_distance",
    "deferred_by_drawn_depth": "lighting=inverse lit_from=drawn_depth",
    "deferred_compute": behind("lighting=compute"),
    "deferred_compute_small_window": Scene("lighting=compute", window=(133, 101)),
    "light_tiles": behind("light_lists=tiles"),
    "light_tiles_of_a_wide_view": "light_lists=tiles fov=150 spirv=optimised",
    "light_tiles_by_depth": behind("light_lists=depth_bounds prepass=on"),
    "light_tiles_left_handed": behind("light_lists=depth_bounds prepass=on hand=left depth=reversed spirv=optimised"),
    "light_tiles_y_down": behind("light_lists=depth_bounds prepass=on hand=y_down"),
    "light_boxes": behind("light_lists=world_boxes prepass=on"),
    "light_boxes_optimised": "light_lists=world_boxes prepass=on spirv=optimised",
    "light_clusters": behind("light_lists=slices"),
    "light_clusters_optimised": "light_lists=slices spirv=optimised",
    "tiled_deferred": behind("light_lists=depth_bounds lighting=compute"),
    "tiled_deferred_optimised": "light_lists=depth_bounds lighting=compute spirv=optimised",
    "tiled_deferred_boxes": behind("light_lists=world_boxes lighting=compute"),
    "fog": behind("effect=fog"),
    "contact_shadows": "effect=contact_shadows",
    "reflections": "effect=reflections",
    "reflections_behind": behind("effect=reflections spirv=optimised"),
    "reflections_by_depth": behind("effect=reflections_by_depth"),
    "reflections_along": "effect=reflections_along",
    "reflections_along_behind": behind("effect=reflections_along spirv=optimised"),
    "contact_depths": "effect=contact_depths",
    "contact_shadows_behind": behind("effect=contact_shadows spirv=optimised"),
}

HUD = {
    "hud_blends": "hud=blends",
    "hud_over_a_world_without_depth": "solid=off",
    "hud_over_a_tested_rectangle": "post=tested",
    "hud_beside_velocities": "velocities=on",
    "hud_own_pass": "hud_pass=own hud_shader=matrix",
    "hud_world_pipeline": "hud_shader=world shader=mvp",
    "hud_dynamic_depth_test": "hud_shader=world shader=mvp pipelines=dynamic_state",
    "hud_texture": "hud_pass=texture",
    "hud_texture_same_size": Scene("hud_pass=texture", window=EYE),
    "hud_upside_down": "hud_pass=scene y=last_pass post=plain target=screen",
    "hud_upside_down_blit": "hud_pass=scene y=last_pass post=blit target=screen",
    "hud_both_ways_up": "hud_pass=both y=last_pass post=plain target=screen",
    "hud_over_a_world_that_writes_no_depth": "solid=tested hud_shader=matrix",
    "hud_with_a_computed_icon": "icon=computed",
    "hud_in_float_target": "hud_pass=scene post=blit",
    "hud_scissor": "hud=scissor",
    "hud_stencil": "hud=stencil",
    "hud_inset": "hud=inset",
    "hud_tags": Scene("hud=tags", anchored="hud.vert-tag"),
    "hud_tags_without_depth": Scene("hud=tags_without_depth", anchored="hud.vert-tag", settles=16),
    "hud_fade": "hud=fade",
    "hud_flash": "hud=flash",
}

VULKAN = {
    "subpasses": "lighting=subpass",
    "subpasses_secondary": "lighting=subpass passes=classic2 commands=secondary",
    "imageless": "passes=imageless draws=indexed post=sample",
    "dynamic_rendering": "passes=dynamic api=1.4 post=blit",
    "secondary_threads": "commands=secondary threads=4",
    "secondary_dynamic": "commands=secondary threads=2 passes=dynamic",
    "prerecorded": "commands=prerecorded lens=zooming images=2",
    "recorded_in_reverse": "commands=reversed shadow=square post=sample",
    "queues": "commands=queues post=bloom",
    "early_state": "early_state=on post=sample",
    "indirect_count": "draws=indirect_count descriptors=sets",
    "multi_draw": "draws=multi descriptors=template post=sample",
    "tessellation": "stage=tessellation",
    "geometry": "stage=geometry",
    "tessellation_tiler": Scene("stage=tessellation", tiler=True),
    "geometry_tiler": Scene("stage=geometry", tiler=True),
    "transform_feedback": "stage=feedback",
    "msaa": "msaa=attachment",
    "msaa_command": "msaa=command",
    "msaa_shader": "msaa=shader",
    "msaa_dynamic": "msaa=attachment passes=dynamic post=sample",
    "copy_and_clear": "post=copy clears=image",
    "mip_chain": "post=mips clears=attachments",
    "mip_chain_of_a_larger_window": Scene("post=mips", window=(640, 480)),  # the real image has fewer levels
    "queries": "queries=on",
    "bindless": "descriptors=bindless post=sample",
    "push_descriptors": "descriptors=push",
    "push_images": Scene("descriptors=push_images post=fetch", window=(100, 75)),
    "push_template": "descriptors=push_template",
    "descriptor_buffer": "descriptors=buffer post=sample",
    "heap": "heap=on post=compute",
    "heap_in_buffer": "heap=on descriptors=buffer post=compute",
    "heap_late": "heap=late post=compute",
    "heap_late_in_buffer": "heap=late descriptors=buffer post=sample",
    "heap_with_like_descriptors": "heap=reused descriptors=buffer post=long alias=on y=last_pass",
    "heap_deferred": behind("heap=on descriptors=buffer lighting=compute"),
    "pipeline_library": "pipelines=library passes=dynamic",
    "no_module": "pipelines=no_module",
    "present_wait": "present=wait",
    "srgb": "format=srgb",
    "ten_bits": "format=10bit",
    "half_floats": "format=16f",
    "copied_by_compute": Scene("hud=blends", options={"compose_with": "compute"}),
    "turned_by_compute": Scene("format=srgb hud_pass=scene y=last_pass post=plain target=screen",
                               options={"compose_with": "compute"}),
}

AHEAD = "passes=dynamic commands=ahead"
SUSPENDED = "passes=dynamic suspend"

# As Direct3D's translators record on tiled GPUs.
TILED = {
    "ahead_bloom": f"{AHEAD} post=bloom",
    "ahead_particles_and_sky": f"{AHEAD} particles=soft sky=box threads=3",
    "ahead_monitor": f"{AHEAD} monitor=half shadow=window_sized",
    "ahead_back_buffer": "commands=ahead monitor=back_buffer",
    "ahead_hud_both_ways_up": f"{AHEAD} hud_pass=both y=last_pass post=plain target=screen",
    "suspended_in_the_hud": f"{SUSPENDED}=0.5 hud_pass=own hud=stencil",
    "suspended_after_the_hud": f"{SUSPENDED}=1 y=last_pass chain=2 queries=on",
    "suspended_before_the_sky": f"{SUSPENDED}=0 sky=box msaa=attachment",
    "suspended_ahead": f"{SUSPENDED}=0.5 commands=ahead post=bloom hud=blends",
    "geometry_in_mid_pass": Scene("passes=dynamic stage=geometry msaa=attachment queries=on", tiler=True),
    "tessellation_suspended": Scene(f"{SUSPENDED}=0.5 commands=ahead threads=2 stage=tessellation", tiler=True),
}

# As real engines combine them.
ENGINES = {
    "like_zink": "shader=words depth=clip_control y=viewport passes=dynamic descriptors=buffer draws=multi "
                 "pipelines=dynamic_state hud_shader=world hud=inset",
    "like_dxvk": "shader=half_pixel hand=left y=viewport passes=dynamic pipelines=library post=sample",
    "like_a_gl_port": "shader=gl shadow=cascades commands=submits post=sample hud_shader=matrix lens=off_centre",
}


def from_depth(switches, **more):
    """With the head turned by 10 degrees and moved by 5 cm."""
    return Scene(switches, (10, 0, 0, 0.05, 0, 0), method="depth", **more)


FROM_DEPTH = {
    "rasterised_in_compute": from_depth("scenery=compute"),
    "shader_not_rewritten": from_depth("crowded=world.vert-separate"),
}

NO_CAMERA = "is on the flat screen: no camera was found"

FLAT = {
    "menu": Scene("menu=0,1000", window=EYE, flat_because=NO_CAMERA),
    "menu_resampled": Scene("menu=0,1000 format=srgb", flat_because=NO_CAMERA),
    "orthographic": Scene("lens=orthographic", window=EYE, flat_because=NO_CAMERA),
    "orthographic_sprites": Scene("lens=orthographic shader=sprite_mvp", window=EYE, flat_because=NO_CAMERA),
    "copied_through_one_eye": Scene("post=sample detour=100,100 detour_by=blit", window=EYE,
                                    flat_because="has one eye"),
    "own_multiview": Scene("stereo=multiview", window=EYE, flat_because="draws with multiview itself"),
}

SCENES = {name: scene if isinstance(scene, Scene) else Scene(scene)
          for name, scene in {**CAMERAS, **TECHNIQUES, **HUD, **VULKAN, **TILED, **ENGINES, **FROM_DEPTH,
                              **FLAT}.items()}
