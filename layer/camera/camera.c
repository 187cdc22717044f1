#include "camera/camera.h"

#include "base/util.h"

#include <math.h>
#include <string.h>

#define MAX_CANDIDATES 24
#define RIGHT_ANGLE 2e-3 /* the largest cosine that passes for one */
#define SAME_SCALE 2e-3
#define SAME_SLOPE 1e-4
#define SAME_OFFSET 0.05 /* it comes from a difference of large numbers when the camera is far from the origin */
#define OBLIQUE 1e-3
#define LARGEST 1e6 /* no real projection has a larger element */

enum {
    X,
    Y,
    Z,
    W
};

static double dot(const float a[3], const float b[3])
{
    return (double)a[0] * b[0] + (double)a[1] * b[1] + (double)a[2] * b[2];
}

static bool is_near(double a, double b, double tolerance)
{
    return fabs(a - b) <= tolerance * fmax(fabs(a), fabs(b));
}

static bool is_perspective(const float rows[4][4])
{
    return dot(rows[W], rows[W]) > 0;
}

bool stereo_is_2d(const struct spirv_matrices *matrices)
{
    /* Games hide a model by scaling it to nothing, which says nothing of the camera. */
    uint32_t count = matrices->count;
    while (count > 1 && dot(matrices->matrix[count - 1][X], matrices->matrix[count - 1][X]) == 0)
        count--;
    return !count || !is_perspective(matrices->matrix[count - 1]);
}

/* Splits a row into a multiple of w, which is returned, and the rest. */
static double split(const float row[4], const float w[4], float rest[3])
{
    double along = dot(row, w) / dot(w, w);
    for (int i = 0; i < 3; i++)
        rest[i] = (float)(row[i] - along * w[i]);
    return along;
}

static bool is_projection_alone(const float rows[4][4])
{
    return rows[X][1] == 0 && rows[Y][0] == 0 && rows[W][0] == 0 && rows[W][1] == 0 && rows[X][3] == 0 &&
           rows[Y][3] == 0 && rows[W][3] == 0;
}

bool vote_init(struct vote *vote, const struct spirv_matrices *matrices, const struct stereo_draw *draw)
{
    uint32_t level = 0;
    while (level < matrices->count && !is_perspective(matrices->matrix[level]))
        level++;
    if (level == matrices->count)
        return false;
    const float(*rows)[4] = matrices->matrix[level];
    *vote = (struct vote){.camera.draw = *draw, .certain = level + 1 < matrices->count};
    vote->distance = matrices->matrix[matrices->count - 1][W][3];
    memcpy(vote->rows, rows, sizeof vote->rows);
    bool deeper = vote->certain && is_projection_alone(rows) && is_perspective(matrices->matrix[level + 1]);
    memcpy(vote->placed, matrices->matrix[level + deeper], sizeof vote->placed);

    struct camera *camera = &vote->camera;
    struct projection *projection = &camera->projection;
    float rest[3][3] = {0};
    for (int axis = X; axis <= Y; axis++) {
        projection->centre[axis] = (float)split(rows[axis], rows[W], rest[axis]);
        projection->scale[axis] = (float)sqrt(dot(rest[axis], rest[axis]) / dot(rows[W], rows[W]));
        camera->signature[axis] = projection->scale[axis];
    }
    double slope = split(rows[Z], rows[W], rest[Z]);
    double offset = rows[Z][3] - slope * rows[W][3];
    projection->depth_slope = camera->signature[2] = (float)slope;
    projection->depth_offset = fabs(offset) > 1e-6 ? (float)offset : 0;
    camera->signature[3] = (float)sqrt(dot(rest[Z], rest[Z]) / dot(rows[W], rows[W]));
    camera->oblique = camera->signature[3] > OBLIQUE;

    double cosine = fabs(dot(rest[X], rest[Y])) / sqrt(dot(rest[X], rest[X]) * dot(rest[Y], rest[Y]));
    vote->rigid = cosine < RIGHT_ANGLE;
    vote->certain &= vote->rigid;
    return cosine < 1 - 1e-6 && isnormal(projection->scale[X]) && isnormal(projection->scale[Y]) &&
           fabs(offset) < LARGEST && fabs(slope) + camera->signature[3] < LARGEST;
}

float stereo_like_view(const struct spirv_matrices *matrices, const float signature[4])
{
    struct vote vote;
    const float *own = vote.camera.signature;
    bool alike = vote_init(&vote, matrices, &(struct stereo_draw){0}) &&
                 is_near(own[Y] / own[X], signature[Y] / signature[X], SAME_SCALE);
    return alike ? own[Y] : 0;
}

float stereo_view_aspect(const struct spirv_matrices *matrices)
{
    struct vote vote;
    const float *own = vote.camera.signature;
    return vote_init(&vote, matrices, &(struct stereo_draw){0}) ? own[Y] / own[X] : 0;
}

static bool same_view(const struct projection *a, const struct projection *b)
{
    return is_near(a->scale[X], b->scale[X], SAME_SCALE) && is_near(a->scale[Y], b->scale[Y], SAME_SCALE) &&
           fabsf(a->centre[X] - b->centre[X]) < 0.02f && fabsf(a->centre[Y] - b->centre[Y]) < 0.02f;
}

bool vote_fits(const struct vote *vote, const struct projection *projection)
{
    if (vote->rigid && same_view(&vote->camera.projection, projection))
        return true;
    if (vote->certain)
        return false;
    float columns[3][3] = {0};
    for (int i = 0; i < 3; i++) {
        for (int axis = X; axis <= Y; axis++)
            columns[i][axis] =
                (vote->rows[axis][i] - projection->centre[axis] * vote->rows[W][i]) / projection->scale[axis];
        columns[i][2] = vote->rows[W][i];
    }
    for (int i = 0; i < 3; i++) {
        const float *next = columns[(i + 1) % 3];
        double product = dot(columns[i], next);
        if (product * product > 25 * RIGHT_ANGLE * RIGHT_ANGLE * dot(columns[i], columns[i]) * dot(next, next))
            return false;
    }
    return true;
}

static double aspect_of(const struct stereo_draw *draw)
{
    return fabsf(draw->viewport[0] / draw->viewport[1]);
}

static bool has_square_pixels(const struct projection *projection, const struct stereo_draw *draw)
{
    return is_near(projection->scale[Y] / projection->scale[X], aspect_of(draw), 0.01);
}

/* Whether it could be what a player looks through. A game may stretch its image, at most a square over 32:9. */
static bool is_plausible(const struct projection *projection, const struct stereo_draw *draw)
{
    return is_near(projection->scale[Y] / projection->scale[X], aspect_of(draw), 0.75) &&
           fabsf(projection->centre[X]) < 1.5f && fabsf(projection->centre[Y]) < 1.5f && projection->scale[Y] > 0.05f &&
           projection->scale[Y] < 500;
}

/* The centred projection with square pixels that puts a stretched model's axes at right angles, by least squares. */
static bool solve_stretched(const struct vote *vote, struct projection *projection)
{
    const float(*rows)[4] = vote->rows;
    double aspect = aspect_of(&vote->camera.draw);
    double top = 0;
    double bottom = 0;
    for (int i = 0; i < 3; i++) {
        int k = (i + 1) % 3;
        double across = (double)rows[X][i] * rows[X][k] + (double)rows[Y][i] * rows[Y][k] / (aspect * aspect);
        top -= across * rows[W][i] * rows[W][k];
        bottom += across * across;
    }
    double size = dot(rows[X], rows[X]);
    if (!(top > 0 && bottom > 1e-6 * size * size))
        return false;
    double scale = sqrt(bottom / top);
    *projection = (struct projection){.scale = {(float)scale, (float)(scale * aspect)}};
    return vote_fits(vote, projection);
}

static double weight_of(const struct vote *vote)
{
    if (vote->camera.draw.abstains)
        return 0;
    return vote->camera.draw.weight * (vote->camera.draw.writes_depth ? 1 : 0.1) * (vote->camera.oblique ? 0.1 : 1);
}

/* The projection that accounts for most draws wins. A sprite scaled (s, s, 1) looks like another field of view, but
 * the true one accounts for the sprite too. The small terms only settle ties, as when all is square to the camera. */
static double score(const struct vote *votes, uint32_t count, const struct projection *projection)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct vote *vote = &votes[i];
        if (!is_plausible(projection, &vote->camera.draw) || !vote_fits(vote, projection))
            continue;
        bool unstretched = vote->rigid && same_view(&vote->camera.projection, projection);
        sum += weight_of(vote) * (1 + 1e-2 * has_square_pixels(projection, &vote->camera.draw) + 1e-4 * unstretched);
    }
    return sum;
}

static uint32_t nominate(const struct vote *votes, uint32_t count, struct projection candidates[MAX_CANDIDATES])
{
    uint32_t candidate_count = 0;
    /* Exact candidates come first, and of those the ones from solid objects. */
    for (uint32_t i = 0; i < 3 * count && candidate_count < MAX_CANDIDATES; i++) {
        const struct vote *vote = &votes[i % count];
        struct projection candidate = vote->camera.projection;
        uint32_t round = i / count;
        if (vote->camera.draw.abstains)
            continue;
        if (round < 2 ? !vote->rigid || vote->camera.draw.writes_depth == round
                      : vote->certain || !solve_stretched(vote, &candidate))
            continue;
        bool known = !is_plausible(&candidate, &vote->camera.draw);
        for (uint32_t k = 0; k < candidate_count; k++)
            known |= same_view(&candidates[k], &candidate);
        if (!known)
            candidates[candidate_count++] = candidate;
    }
    return candidate_count;
}

static double total_weight(const struct vote *votes, uint32_t count)
{
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += weight_of(&votes[i]);
    return sum;
}

static bool elect_view(const struct vote *votes, uint32_t count, const struct camera *previous, struct projection *best,
                       const char **give_up)
{
    struct projection candidates[MAX_CANDIDATES + 1] = {0};
    uint32_t candidate_count = nominate(votes, count, candidates);
    bool is_full = candidate_count == MAX_CANDIDATES;
    if (previous)
        candidates[candidate_count++] = previous->projection;

    double best_score = 0;
    for (uint32_t i = 0; i < candidate_count; i++) {
        double sum = score(votes, count, &candidates[i]);
        if (sum > best_score * (1 + 1e-9)) {
            best_score = sum;
            *best = candidates[i];
        }
    }
    /* Sprites fill the table in many games, but that costs nothing while the winner has a majority. */
    if (is_full && best_score < total_weight(votes, count) / 2)
        *give_up = "a frame has more than 24 projections, and the camera may be among those that were not tried; "
                   "`shaders_camera` can name it";
    return best_score > 0;
}

static bool same_depth(const struct camera *a, const struct camera *b)
{
    return fabsf(a->projection.depth_slope - b->projection.depth_slope) < SAME_SLOPE && a->oblique == b->oblique &&
           is_near(a->projection.depth_offset, b->projection.depth_offset, SAME_OFFSET);
}

static bool shows_depth_range(const struct camera *camera)
{
    return !camera->oblique && camera->projection.depth_offset != 0;
}

/* Of the draws that fit the view, one with the most common depth range. */
static const struct vote *elect_depth(const struct vote *votes, uint32_t count, const struct projection *view,
                                      const char **give_up)
{
    struct {
        const struct vote *vote;
        double weight;
    } groups[MAX_CANDIDATES] = {0};
    uint32_t group_count = 0;
    double left_out = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct vote *vote = &votes[i];
        uint32_t k = 0;
        while (k < group_count && !same_depth(&groups[k].vote->camera, &vote->camera))
            k++;
        if (vote->camera.draw.abstains || !vote_fits(vote, view))
            continue;
        if (k == MAX_CANDIDATES) {
            left_out += weight_of(vote);
            continue;
        }
        if (k == group_count)
            groups[group_count++].vote = vote;
        if (fabsf(vote->rows[W][3]) < fabsf(groups[k].vote->rows[W][3]))
            groups[k].vote = vote;
        groups[k].weight += weight_of(vote) * (shows_depth_range(&vote->camera) ? 1 : 1e-6);
    }
    uint32_t best = 0;
    for (uint32_t k = 1; k < group_count; k++)
        best = groups[k].weight > groups[best].weight ? k : best;
    if (left_out > groups[best].weight)
        *give_up = "a frame has more than 24 depth ranges, and the world's may be among those that were not counted";
    return group_count ? groups[best].vote : &votes[0];
}

/* A gun or a sky with a field of view of its own, or a reflection with its own near plane. */
static bool needs_own_camera(const struct vote *vote, const struct camera *world)
{
    const struct camera *own = &vote->camera;
    if (!vote->rigid || !is_plausible(&own->projection, &own->draw))
        return false;
    bool sky = own->projection.depth_offset == 0 && !own->oblique;
    if (same_view(&own->projection, &world->projection))
        return !sky &&
               (own->oblique || fabsf(own->projection.depth_slope - world->projection.depth_slope) > SAME_SLOPE);
    bool square = has_square_pixels(&own->projection, &own->draw);
    return !vote_fits(vote, &world->projection) ? square || vote->certain : square && !sky && !same_depth(own, world);
}

/* False when there is no room, and the lightest is left out. */
static bool add_camera(struct camera cameras[EYE_BLOCK_CAMERAS], uint32_t *count, const struct camera *camera)
{
    uint32_t lightest = 1;
    for (uint32_t i = 1; i < *count; i++) {
        if (same_view(&cameras[i].projection, &camera->projection) && cameras[i].oblique == camera->oblique &&
            fabsf(cameras[i].projection.depth_slope - camera->projection.depth_slope) < SAME_SLOPE) {
            cameras[i].draw.weight += camera->draw.weight;
            return true;
        }
        lightest = cameras[i].draw.weight < cameras[lightest].draw.weight ? i : lightest;
    }
    if (*count < EYE_BLOCK_CAMERAS) {
        cameras[(*count)++] = *camera;
        return true;
    }
    if (camera->draw.weight > cameras[lightest].draw.weight)
        cameras[lightest] = *camera;
    return false;
}

/* A view matrix never mirrors, and few models' matrices do. Only a projection that is seen alone shows that y points
 * down. */
static void find_view_axes(const struct vote *votes, uint32_t count, struct camera *world)
{
    double left_handed = 0;
    for (const struct vote *vote = votes; vote < votes + count; vote++) {
        const float(*rows)[4] = vote->rows;
        float normal[3];
        for (int k = 0; k < 3; k++)
            normal[k] = rows[X][(k + 1) % 3] * rows[Y][(k + 2) % 3] - rows[X][(k + 2) % 3] * rows[Y][(k + 1) % 3];
        left_handed += copysign(weight_of(vote), dot(normal, rows[W]) * vote->camera.draw.up);
        if (vote->certain && !vote->camera.draw.abstains && is_projection_alone(rows))
            world->y_down = rows[Y][1] * vote->camera.draw.up < 0;
    }
    world->z_ahead = (left_handed > 0) != world->y_down;
}

uint32_t camera_elect(const struct vote *votes, uint32_t count, const struct camera *previous,
                      struct camera cameras[EYE_BLOCK_CAMERAS], const char **give_up)
{
    struct projection view = {0};
    if (!count || !elect_view(votes, count, previous, &view, give_up))
        return 0;
    struct camera world = elect_depth(votes, count, &view, give_up)->camera;
    if (!shows_depth_range(&world)) {
        /* Only a sky or a reflection has been drawn so far. */
        const struct projection usual = {.depth_slope = 1, .depth_offset = -0.1f};
        world.projection = previous ? previous->projection : usual;
        world.oblique = false;
    }
    memcpy(world.projection.scale, view.scale, sizeof view.scale);
    memcpy(world.projection.centre, view.centre, sizeof view.centre);
    memcpy(world.signature, (float[]){view.scale[X], view.scale[Y], world.projection.depth_slope, 0},
           sizeof world.signature);

    find_view_axes(votes, count, &world);

    uint32_t camera_count = 1;
    bool has_room = true;
    cameras[0] = world;
    for (uint32_t i = 0; i < count; i++)
        if (needs_own_camera(&votes[i], &world))
            has_room &= add_camera(cameras, &camera_count, &votes[i].camera);
    if (!has_room && !*give_up)
        *give_up = "a frame has more than 4 cameras, and the least used move as the world's does";
    return camera_count;
}

void camera_stored_depth(const struct camera *camera, float ends[2])
{
    bool halved = camera->draw.depth_from_minus_one;
    ends[0] = halved ? (camera->projection.depth_slope + 1) / 2 : camera->projection.depth_slope;
    ends[1] = halved ? camera->projection.depth_offset / 2 : camera->projection.depth_offset;
}

void camera_tangents(const struct camera *camera, float tangents[4])
{
    const struct projection *projection = &camera->projection;
    float centre_right = projection->centre[X] - camera->jitter[X];
    float centre_up = camera->draw.up * (projection->centre[Y] - camera->jitter[Y]);
    tangents[0] = (-1 - centre_right) / projection->scale[X];
    tangents[1] = (1 - centre_right) / projection->scale[X];
    tangents[2] = (1 - centre_up) / projection->scale[Y];
    tangents[3] = (-1 - centre_up) / projection->scale[Y];
}
