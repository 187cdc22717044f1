/* What shaders/check.comp and the C code agree on. Both include this, so it holds only macros. */
#ifndef CHECK_LAYOUT_H
#define CHECK_LAYOUT_H

/* A picture is cut into a square grid of cells, and a square of samples is spread over each. */
#define CHECK_SIDE 16
#define CHECK_CELLS (CHECK_SIDE * CHECK_SIDE)
#define CHECK_SAMPLES_SIDE 8
#define CHECK_SAMPLES (CHECK_SAMPLES_SIDE * CHECK_SAMPLES_SIDE)
/* With two views, the cells are the left eye's and the right eye's as on a chessboard. */
#define CHECK_EYE_OF(cell) (((cell) + (cell) / CHECK_SIDE) % 2)

/* A hypothesis says where a sample is to be found again. These look in the other eye: */
#define STEREO_AT_DEPTH 0    /* where its depth puts it */
#define STEREO_AT_INFINITY 1 /* in the same direction */
#define STEREO_SAME_PIXEL 2
#define STEREO_INVERTED 3 /* with the opposite disparity */
#define STEREO_SEARCHED 4 /* at several depths, for what has none in the depth buffer: glass, reflections, smoke */
#define STEREO_SEARCHED_COUNT 8
#define STEREO_IMPOSSIBLE 12 /* where nothing can be: beyond infinity, higher or lower */
#define STEREO_IMPOSSIBLE_COUNT 8
/* These take the samples of the look before, and look in the same eye: */
#define MOTION_SAME_PIXEL 20
#define MOTION_WITH_WORLD 21  /* still scenery */
#define MOTION_WITH_CAMERA 22 /* a weapon or a cockpit */
#define MOTION_AT_INFINITY 23
#define MOTION_WRONG_TURN 24 /* as if the head's turn were ignored, scaled, or inverted about any of its axes */
#define MOTION_WRONG_TURN_COUNT 10
#define MOTION_WRONG_STEP 34 /* as if its position were ignored or inverted */
#define MOTION_WRONG_STEP_COUNT 2
#define CHECK_HYPOTHESES 36

/* What a look tries. */
#define TRIES_STEREO 1U
#define TRIES_MOTION 2U /* but for the wrong turns and steps */
#define TRIES_WRONG_TURNS 4U
#define TRIES_WRONG_STEPS 8U
#define TRIES_OUTLINES 16U

/* What a cell's samples are counted for. */
#define COUNT_EDGES 0 /* the colour changes sharply there */
#define COUNT_LIT 1   /* it is not dark, and the other eye should see it */
#define COUNT_BLACK 2 /* of those, the other eye has black there */
#define COUNT_STUCK 3 /* the other eye has it in the same pixel, where nothing in the world could be */
/* With one picture and its depth, where the depth jumps: */
#define COUNT_ALIGNED 4     /* the colour changes there and not beside it */
#define COUNT_MISPLACED 5   /* beside it and not there */
#define COUNT_TURNED_OVER 6 /* it would be aligned if the depth were upside down */
#define CHECK_COUNTS 7

#endif
