/* Which of the driver's extensions a game is offered. Games turn on what they are offered, and translators all of it,
 * so one that geometry cannot carry is hidden unless ladder/start.h says otherwise. The log says what the game goes
 * without. */
#pragma once

#include "vulkan/core/device.h"

/* Sets the instance's plan and offer. `engine` may be NULL. */
void offer_choose(struct instance *instance, const char *engine);

/* A device that draws both eyes may have it. */
bool offer_converts_with(enum offer offer, const char *extension);
bool offer_shows(enum offer offer, const char *extension);
/* For one of hidden_features. */
bool offer_shows_feature(enum offer offer, VkStructureType features);

/* Logs, once in a run, each of the driver's extensions that is hidden and that a player may miss. */
void offer_report(const struct instance *instance, const VkExtensionProperties *of_driver, uint32_t count);
