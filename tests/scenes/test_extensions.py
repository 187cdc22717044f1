"""The layer hides the extensions that it cannot carry, but none that a translation layer needs."""

import re
import shutil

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


def test_what_translation_layers_need_is_offered(lab):
    offered = extensions(lab.flat(["vulkaninfo"]))
    game = shutil.copy(shutil.which("vulkaninfo"), lab.folder / "game")  # the layer leaves that name alone
    carried = extensions(lab.run([game], options={"output": "window"}))
    assert "EXT_host_image_copy" in offered - carried
    for user, names in NEEDED.items():
        assert offered & set(names.split()), f"the driver cannot run {user}"
        assert not (offered - carried) & set(names.split()), user
