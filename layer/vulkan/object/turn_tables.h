/* The device's tables for dispatches that run in turns: see base/turn_table.h. */
#pragma once

#include "vulkan/object/pipeline.h"

struct turn_table_range {
    VkBuffer buffer; /* NULL when out of memory */
    VkDeviceSize offset;
    VkDeviceAddress address;
};

/* That of a variant with VARIANT_IN_TURNS. The tables are made at the first call, as few games need any. */
struct turn_table_range turn_table_for(struct device *device, const struct pipeline *pipeline,
                                       const struct variant_key *key);
void turn_tables_finish(struct device *device);
