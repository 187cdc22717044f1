/* For levels.comp and dispatches.c, which each include it once. */

#define TILE 4           /* the side of a workgroup */
#define FIRST_JOB 1000   /* what the queue's counter starts at */
#define DEEP_COUNT 33000 /* twice this is more than a z count may be */

/* How the quarter is made from the half. */
#define PLAIN 0
#define LAST_GROUP 1 /* by the workgroup that ends the half, which a counter in a buffer picks */
#define LAST_GROUP_BY_IMAGE 2
#define LAST_GROUP_WITH_LOCK 3
#define QUEUED 4   /* by a few workgroups, which take tiles from a counter */
#define INDIRECT 5 /* with a z for each tile, which the GPU has counted */
#define INDIRECT_DEEP 6
#define DEEP 7
/* The step before all but the last groups. */
#define HALF 8
