/* What one look at a frame gathers. Colours and their differences are means over red, green and blue, from 0 to 255. */
#pragma once

#include "check/layout.h"

#include <stdbool.h>
#include <stdint.h>

/* The residual of a hypothesis that was not tried, or that left too few samples inside the picture. */
#define CHECK_NOT_COMPARED 1000.0F

/* As in shaders/check.comp. */
struct check_patch {
    float contrast;          /* between samples that have nothing to do with each other */
    float nearest, farthest; /* inverse depths */
};

struct check_cell {
    struct check_patch now, before;
    float gain; /* how bright the other eye is there, over this one. Residuals allow for as much as a vignette gives */
    float residuals[CHECK_HYPOTHESES]; /* between the samples and what each hypothesis finds */
    uint32_t counts[CHECK_COUNTS];
};

struct check_evidence {
    const struct check_cell *cells; /* CHECK_CELLS, in rows from the top left */
    bool has_two_views;
    bool has_depth;
};
