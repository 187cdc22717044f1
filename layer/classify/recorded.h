/* For the classifier's own files: what images hold at this point of a command buffer. */
#pragma once

#include "classify/classify.h"

/* What a shader's images hold. */
struct sources {
    const struct image_facts *scene;      /* the largest that may hold the scene and has two eyes */
    uint8_t scene_index;                  /* into spirv_facts.images */
    const struct image_facts *other_view; /* one that holds another camera's picture */
    bool reads_scene;                     /* also through an input attachment, or an image with one layer */
    bool scene_in_array;
    bool writes_eyes;
    uint32_t drawn_depths; /* for struct spirv_bound */
};

/* Also notes what the shader writes. */
struct sources recorded_sources(struct classifier *classifier, uint64_t shader, const struct accesses *accesses);
enum content recorded_content(const struct classifier *classifier, const struct image_facts *image, uint64_t shader);

/* Before a draw or a clear of a part, which passes NULL. Tells `verdict` if that is the first of its write. */
void recorded_open_write(struct classifier *classifier, const struct draw_facts *first, struct verdict *verdict);
/* Adds to the pass's colour attachments. */
void recorded_put(struct classifier *classifier, enum content content, bool derived);
