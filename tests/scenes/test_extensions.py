"""The layer hides the extensions that it cannot carry, but none that a translation layer needs."""

import re
import runpy
import shutil

from harness.paths import SOURCE

NEEDED = {
    "DXVK": "KHR_swapchain KHR_maintenance5 KHR_maintenance6 KHR_load_store_op_none EXT_robustness2 "
            "EXT_depth_clip_enable EXT_transform_feedback EXT_graphics_pipeline_library EXT_descriptor_buffer",
    "vkd3d-proton": "EXT_robustness2 KHR_push_descriptor EXT_image_view_min_lod EXT_mutable_descriptor_type",
    "Zink": "KHR_maintenance5 KHR_dynamic_rendering EXT_custom_border_color EXT_provoking_vertex "
            "EXT_line_rasterization KHR_swapchain_mutable_format EXT_border_color_swizzle EXT_depth_clip_control "
            "EXT_conditional_rendering EXT_vertex_attribute_divisor KHR_draw_indirect_count",
}


def extensions(process):
    return set(re.findall(r"^\s+VK_(\w+)\s+: extension revision", process.output, re.MULTILINE))


def run_vulkaninfo(lab, **options):
    game = shutil.copy(shutil.which("vulkaninfo"), lab.folder / "game")  # the layer leaves that name alone
    return lab.run([game], options={"output": "window", **options})


def test_what_translation_layers_need_is_offered(lab):
    offered = extensions(lab.flat(["vulkaninfo"]))
    carried = extensions(run_vulkaninfo(lab))
    assert "EXT_host_image_copy" in offered - carried
    for user, names in NEEDED.items():
        assert offered & set(names.split()), f"the driver cannot run {user}"
        assert not (offered - carried) & set(names.split()), user


def test_an_extension_that_nobody_has_checked_is_not_offered(tmp_path):
    rows = (f'<extension name="VK_{name}" type="device"/>'
            for name in ("KHR_swapchain", "EXT_novel", "NV_raw_access_chains"))
    (tmp_path / "vk.xml").write_text(f"<registry><extensions>{''.join(rows)}</extensions></registry>")
    generator = runpy.run_path(str(SOURCE / "layer/vulkan/generate_tables.py"))
    assert [row.get("name") for row in generator["Registry"](tmp_path / "vk.xml").carried] == ["VK_KHR_swapchain"]


def test_a_game_that_ends_for_want_of_an_extension_leaves_a_log_that_says_why(lab):
    run = run_vulkaninfo(lab, log=None, stereo_method="geometry")
    log, = (lab.home / ".local/state/unflat").glob("*.log")
    assert "EXT_mesh_shader" not in extensions(run)
    assert len(re.findall("VK_EXT_mesh_shader is hidden.*`stereo_method = depth`", log.read_text())) == 1


def test_with_all_features_only_what_would_break_the_game_is_hidden(lab):
    """The driver cannot be handed the layer's swapchain, and an unknown command may do that or end a pass."""
    run = run_vulkaninfo(lab, gpu_features="all")
    hidden = extensions(lab.flat(["vulkaninfo"])) - extensions(run)
    assert not hidden & {"EXT_mesh_shader", "KHR_ray_tracing_pipeline", "EXT_device_generated_commands",
                         "EXT_shader_object", "EXT_host_image_copy", "EXT_image_2d_view_of_3d"}
    assert hidden == set(re.findall(r"VK_(\w+) is not offered in any method", run.log))
    assert re.search(r"meshShader\s+= true", run.output) and "is hidden" not in run.log
