// As engine/heap.c fills it. Element 4 of a table is the image that is stored to.
layout(push_constant) uniform Root { layout(offset = 128) uint camera_at; uint unused, table, first_sampler; } root;
layout(set = 2, binding = 0) uniform sampler samplers[3];
layout(set = 2, binding = 1) uniform texture2D heap_textures[];
layout(set = 2, binding = 1, rgba16f) writeonly uniform image2D heap_targets[];

#define HEAP_IMAGE(place, sampler_at) sampler2D(heap_textures[root.table + place], samplers[sampler_at])
#define first_image HEAP_IMAGE(0, root.first_sampler)
