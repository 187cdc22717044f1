#include "compositor/overlay/mesh_paint.h"

#include "base/util.h"

#include <cglm/cglm.h>
#include <string.h>

/* Beyond any headset's field of view. */
#define SIGHT_RAD RADIANS(80)

static void paint_triangle(struct mesh_painter *painter, const struct canvas *canvas, const uint16_t corners[3])
{
    const struct painted_vertex *a = &painter->vertices[corners[0]];
    const struct painted_vertex *b = &painter->vertices[corners[1]];
    const struct painted_vertex *c = &painter->vertices[corners[2]];
    /* y runs down, so a face that is turned to the eye has a negative area. */
    float area = (b->x - a->x) * (c->y - a->y) - (c->x - a->x) * (b->y - a->y);
    if (area > -1e-6F)
        return;
    int left = MAX((int)(MIN(MIN(a->x, b->x), c->x) + 0.5F), 0);
    int right = MIN((int)(MAX(MAX(a->x, b->x), c->x) + 0.5F), MESH_IMAGE_PX);
    int top = MAX((int)(MIN(MIN(a->y, b->y), c->y) + 0.5F), 0);
    int bottom = MIN((int)(MAX(MAX(a->y, b->y), c->y) + 0.5F), MESH_IMAGE_PX);
    float b_per_x = (c->y - a->y) / area, b_per_y = (a->x - c->x) / area;
    float c_per_x = (a->y - b->y) / area, c_per_y = (b->x - a->x) / area;
    for (int y = top; y < bottom; y++) {
        for (int x = left; x < right; x++) {
            float from_x = (float)x + 0.5F - a->x, from_y = (float)y + 0.5F - a->y;
            float of_b = from_x * b_per_x + from_y * b_per_y;
            float of_c = from_x * c_per_x + from_y * c_per_y;
            float of_a = 1 - of_b - of_c;
            /* A little overlap, so that rounding leaves no hole along a shared edge. */
            if (of_a < -1e-4F || of_b < -1e-4F || of_c < -1e-4F)
                continue;
            float values[4];
            for (int i = 0; i < 4; i++)
                values[i] = of_a * a->values[i] + of_b * b->values[i] + of_c * c->values[i];
            float *inverse_depth = &painter->inverse_depth[y * MESH_IMAGE_PX + x];
            if (values[0] > *inverse_depth) {
                *inverse_depth = values[0];
                canvas->pixels[(ptrdiff_t)y * canvas->stride + x] =
                    (struct colour){(uint8_t)values[1], (uint8_t)values[2], (uint8_t)values[3], 255};
            }
        }
    }
}

/* `local` is the model's pose in the quad's space, where the eye is `distance_m` along +z. */
static void project(struct mesh_painter *painter, const struct mesh *mesh, const struct pose *local, float distance_m,
                    float size_m)
{
    mat3 turn;
    for (int i = 0; i < 3; i++)
        pose_rotate(local, (vec3){(float)(i == 0), (float)(i == 1), (float)(i == 2)}, turn[i]);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        vec3 at, normal;
        glm_mat3_mulv(turn, (float *)mesh->vertices[i].position_m, at);
        glm_vec3_add(at, (float *)local->position, at);
        glm_mat3_mulv(turn, (float *)mesh->normals[i], normal);
        float inverse_depth = distance_m / (distance_m - at[2]);
        float scale = inverse_depth * MESH_IMAGE_PX / size_m;
        /* Lit from above the player's head. The sheen keeps a black controller from vanishing in a black room. */
        float lit = MAX(0.6F * normal[1] + 0.8F * normal[2], 0);
        float light = 0.35F + 0.55F * lit;
        float sheen = 10 + 14 * lit * lit;
        struct colour colour = mesh->vertices[i].colour;
        painter->vertices[i] =
            (struct painted_vertex){MESH_IMAGE_PX / 2.0F + at[0] * scale,
                                    MESH_IMAGE_PX / 2.0F - at[1] * scale,
                                    {inverse_depth, (float)colour.red * light + sheen,
                                     (float)colour.green * light + sheen, (float)colour.blue * light + sheen}};
    }
}

bool mesh_paint(struct mesh_painter *painter, const struct canvas *canvas, const struct mesh *mesh,
                const struct pose *pose, const struct pose *eye, struct quad *quad)
{
    struct pose centre = pose_moved(pose, mesh->centre_m[0], mesh->centre_m[1], mesh->centre_m[2]);
    float distance_m = glm_vec3_distance(centre.position, (float *)eye->position);
    vec3 up;
    pose_rotate(eye, GLM_YUP, up);
    quad->pose = pose_facing(centre.position, eye->position, up);
    if (distance_m < 1.2F * mesh->radius_m || pose_angle_between(&quad->pose, eye) > SIGHT_RAD)
        return false;
    /* Wide enough for the cone from the eye that holds the model's sphere. */
    quad->size_m[0] = quad->size_m[1] = 2.02F * distance_m * tanf(asinf(mesh->radius_m / distance_m));

    struct pose to_quad = pose_inverse(&quad->pose);
    struct pose local = pose_compose(&to_quad, pose);
    project(painter, mesh, &local, distance_m, quad->size_m[0]);
    memset(painter->inverse_depth, 0, sizeof painter->inverse_depth);
    for (ptrdiff_t y = 0; y < MESH_IMAGE_PX; y++)
        memset(&canvas->pixels[y * canvas->stride], 0, MESH_IMAGE_PX * sizeof(struct colour));
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        paint_triangle(painter, canvas, mesh->triangles[i]);
    return true;
}
