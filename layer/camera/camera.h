/* Works out which projections a frame's draws were made with. */
#pragma once

#include "camera/stereo.h"

#define CAMERA_MAX_VOTES 128

struct camera {
    struct projection projection; /* depth_offset is 0 when no draw showed the depth range */
    float signature[4];           /* as in struct eye_camera */
    float jitter[2];              /* the part of the centre that the eyes get too, as the game's shaders expect */
    bool oblique;                 /* the near plane is tilted, as a reflection's is */
    bool y_down, z_ahead;         /* of the world's camera: how its view space differs from OpenXR's */
    struct stereo_draw draw;      /* one of those that it was seen in */
};

/* One draw's matrix, and the projection that it would have if its model were not stretched. */
struct vote {
    float rows[4][4];
    float placed[4][4]; /* the shallowest matrix that is more than a projection */
    float distance;     /* ahead, of the model's origin */
    struct camera camera;
    bool rigid;   /* the rows are at right angles, as those of an unstretched model are */
    bool certain; /* the shader keeps the model's matrix apart from this one */
};

/* False when no matrix is a perspective with three inputs. */
bool vote_init(struct vote *vote, const struct spirv_matrices *matrices, const struct stereo_draw *draw);

/* Whether the vote's matrix is this projection times a model that is moved, turned and stretched along its axes. */
bool vote_fits(const struct vote *vote, const struct projection *projection);

/* Fills `cameras`, the world's first, and returns how many there are. `previous` may be NULL. Sets `give_up` to
 * a static string if a table was too small for something that matters. */
uint32_t camera_elect(const struct vote *votes, uint32_t count, const struct camera *previous,
                      struct camera cameras[EYE_BLOCK_CAMERAS], const char **give_up);

/* An election leans towards the last one's winner, so a replay needs that. False if there has been none. */
bool stereo_last_camera(const struct stereo *stereo, struct camera *camera);
void stereo_resume(struct stereo *stereo, const struct camera *camera);

/* A stored depth is ends[0] + ends[1] / w. */
void camera_stored_depth(const struct camera *camera, float ends[2]);
/* The edges of its view: left, right, up, down. */
void camera_tangents(const struct camera *camera, float tangents[4]);
