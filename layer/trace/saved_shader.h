/* A shader in a capture: all that its analysis was given, and what that found. Shaders that differ only in their entry
 * point or constants share one section of code. */
#pragma once

#include "spirv/spirv.h"
#include "trace/capture.h"

struct saved_shader {
    uint64_t hash; /* that the facts and profiles know it by */
    struct spirv_source source;
    const char *description; /* from saved_shader_describe, as the game ran */
};

bool saved_shader_add(struct capture *capture, const struct saved_shader *shader);
/* Of a SECTION_SHADER. The result points into the capture. False if it is damaged. */
bool saved_shader_read(const struct capture *capture, const struct capture_section *section,
                       struct saved_shader *shader);

/* As spirv_describe, but `analysis` may be NULL, for code that was not understood. */
void saved_shader_describe(const struct spirv_shader *analysis, char text[SPIRV_DESCRIPTION_BYTES]);
