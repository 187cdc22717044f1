"""Players' drivers with no GPU, through Mesa's drm-shim. Nothing is drawn there."""

from pathlib import Path

# The manifest, the shim, and the GPU that it pretends to have: a Radeon RX 7900 and the Steam Frame's Adreno 750.
DRIVERS = {
    "radv": ("radeon_icd", "libamdgpu_noop_drm_shim.so", {"AMDGPU_GPU_ID": "navi31"}),
    "turnip": ("freedreno_icd", "libfreedreno_noop_drm_shim.so", {"FD_GPU_ID": "750"}),
}


def _installed(folder, pattern):
    found = sorted(Path(folder).glob(pattern))
    if not found:
        raise FileNotFoundError(f"{pattern} is not in {folder}")
    return found[0]


def driver_variables(driver):
    manifest, shim, gpu = DRIVERS[driver]
    return {"VK_ICD_FILENAMES": _installed("/usr/share/vulkan/icd.d", f"{manifest}*.json"), "VK_DRIVER_FILES": None,
            "LD_PRELOAD": _installed("/usr/lib", f"*/{shim}"), **gpu}
