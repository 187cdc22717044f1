#include "gpu/dump.h"

#include "base/files.h"
#include "base/json_build.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/util.h"
#include "gpu/hud_alpha.h"

#include <math.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct dump {
    struct dump_request request;
    char folder[PATH_MAX];
    struct gpu_image converted;
    struct gpu_buffer buffer;
    size_t size_bytes;
    size_t depth_bytes; /* they follow the pixels */
    VkExtent2D depth_extent;
    uint8_t *pixels; /* RGBA, the whole of `converted` */
    VkExtent2D extent;
    bool is_checked;
    struct check_report check;
};

static VkExtent2D extent_in_use(const struct dump_request *request)
{
    const VkRect2D rects[] = {request->eyes[0], request->eyes[1], request->flat, request->scope};
    VkExtent2D extent = {1, 1};
    for (size_t i = 0; i < COUNT_OF(rects); i++) {
        extent.width = MAX(extent.width, rects[i].offset.x + rects[i].extent.width);
        extent.height = MAX(extent.height, rects[i].offset.y + rects[i].extent.height);
    }
    return extent;
}

/* The blit turns any format and channel order into encoded RGBA bytes. */
static void record_copy(const struct dump *dump, const struct gpu *gpu, VkCommandBuffer commands,
                        const struct ipc_image *depth)
{
    VkImage shown = dump->request.image;
    VkImage converted = dump->converted.handle;
    VkImageSubresourceLayers layer = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    VkOffset3D corner = {(int32_t)dump->extent.width, (int32_t)dump->extent.height, 1};
    VkImageBlit blit = {layer, {{0}, corner}, layer, {{0}, corner}};
    VkBufferImageCopy copy = {.imageSubresource = layer, .imageExtent = {dump->extent.width, dump->extent.height, 1}};

    gpu_transition(gpu, commands, shown, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                   VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    gpu_transition(gpu, commands, converted, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    gpu->CmdBlitImage(commands, shown, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, converted, VK_IMAGE_LAYOUT_GENERAL, 1,
                      &blit, VK_FILTER_NEAREST);
    gpu_transition(gpu, commands, shown, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                   VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    gpu_barrier(gpu, commands);
    gpu->CmdCopyImageToBuffer(commands, converted, VK_IMAGE_LAYOUT_GENERAL, dump->buffer.handle, 1, &copy);
    if (depth) {
        copy.bufferOffset = dump->size_bytes;
        copy.imageSubresource.layerCount = depth->info.layers;
        copy.imageExtent = (VkExtent3D){depth->info.width, depth->info.height, 1};
        gpu->CmdCopyImageToBuffer(commands, depth->handle, IPC_LAYOUT, dump->buffer.handle, 1, &copy);
    }
    gpu_barrier(gpu, commands);
}

struct dump *dump_record(const struct gpu *gpu, VkCommandBuffer commands, const struct dump_request *request)
{
    struct dump *dump = calloc(1, sizeof *dump);
    if (!dump)
        return NULL;
    dump->request = *request;
    dump->request.directory = dump->request.name = NULL;
    dump->request.depth = NULL;
    if (request->depth) {
        const struct ipc_image_info *info = &request->depth->info;
        dump->depth_extent = (VkExtent2D){info->width, info->height};
        dump->depth_bytes = ipc_image_bytes(info);
    }
    dump->extent = extent_in_use(request);
    dump->size_bytes = (size_t)dump->extent.width * dump->extent.height * 4;
    dump->pixels = malloc(dump->size_bytes + dump->depth_bytes);
    bool linear = request->linear || gpu_format_is_srgb(request->format);
    if (request->directory &&
        (!*request->directory || !path_format(dump->folder, "%s/%s", request->directory, request->name))) {
        log_warn("frame %s is not dumped: dump_dir is empty or too long", request->name);
    } else if (dump->pixels &&
               gpu_image_init(&dump->converted, gpu, linear ? VK_FORMAT_R8G8B8A8_SRGB : VK_FORMAT_R8G8B8A8_UNORM,
                              dump->extent, 1, VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT) &&
               gpu_buffer_init(&dump->buffer, gpu, dump->size_bytes + dump->depth_bytes,
                               VK_BUFFER_USAGE_TRANSFER_DST_BIT)) {
        record_copy(dump, gpu, commands, request->depth);
        return dump;
    }
    dump_abandon(dump, gpu);
    return NULL;
}

void dump_collect(struct dump *dump, const struct gpu *gpu)
{
    memcpy(dump->pixels, dump->buffer.bytes, dump->size_bytes + dump->depth_bytes);
    gpu_buffer_finish(&dump->buffer, gpu);
    gpu_image_finish(&dump->converted, gpu);
}

void dump_add_check(struct dump *dump, const struct check_report *report)
{
    dump->is_checked = report;
    if (report)
        dump->check = *report;
}

void dump_destroy(struct dump *dump)
{
    free(dump->pixels);
    free(dump);
}

void dump_abandon(struct dump *dump, const struct gpu *gpu)
{
    gpu_buffer_finish(&dump->buffer, gpu);
    gpu_image_finish(&dump->converted, gpu);
    dump_destroy(dump);
}

static void append(void *stream, void *bytes, int size)
{
    (void)fwrite(bytes, 1, (size_t)size, stream);
}

static bool give_png(const struct dump *dump, const struct dump_sink *sink, const char *name, VkRect2D rect,
                     bool is_hud)
{
    if (!rect.extent.width)
        return true;
    /* Packed in place: only the HUD keeps its alpha. */
    size_t channels = is_hud ? 4 : 3;
    size_t stride = (size_t)dump->extent.width * 4;
    uint8_t *first = dump->pixels + (size_t)rect.offset.y * stride + (size_t)rect.offset.x * 4;
    for (size_t y = 0; y < rect.extent.height; y++) {
        uint8_t *row = first + y * stride;
        for (size_t x = 0; x < rect.extent.width; x++) {
            if (is_hud)
                hud_to_straight_alpha(row + x * 4, dump->request.frame.hud_blended_linear);
            else
                memmove(row + x * 3, row + x * 4, 3);
        }
    }
    char *bytes = NULL;
    size_t size = 0;
    FILE *png = open_memstream(&bytes, &size);
    if (!png)
        return false;
    bool ok = stbi_write_png_to_func(append, png, (int)rect.extent.width, (int)rect.extent.height, (int)channels, first,
                                     (int)stride) &&
              !ferror(png);
    ok = fclose(png) == 0 && ok && sink->take(sink->context, name, bytes, size);
    free(bytes);
    return ok;
}

static json_object *describe_pose(const struct pose *pose)
{
    return JSON_OBJECT({"position", json_floats(pose->position, 3)},
                       {"orientation", json_floats(pose->orientation, 4)});
}

static json_object *describe_views(const struct view views[2])
{
    json_object *both = json_object_new_array();
    for (int eye = 0; eye < 2; eye++)
        both = json_append(both, JSON_EXTEND(describe_pose(&views[eye].pose), {"fov", json_floats(views[eye].fov, 4)}));
    return both;
}

static json_object *describe_check(const struct check_report *report)
{
    json_object *map = json_object_new_array();
    for (int row = 0; row < CHECK_SIDE; row++)
        map = json_append(map, json_object_new_string(report->map[row]));
    return JSON_OBJECT({"finding", json_object_new_string(check_finding_name(report->finding))},
                       {"look", json_object_new_string(check_finding_name(report->look))},
                       {"meaning", json_object_new_string(check_finding_text(report->look))}, {"map", map});
}

static json_object *describe(const struct dump *dump)
{
    const struct dump_request *request = &dump->request;
    const struct ipc_frame *frame = &request->frame;
    const char *mode = frame->mode == IPC_MODE_STEREO ? "stereo" : frame->mode == IPC_MODE_CINEMA ? "cinema" : "screen";
    const struct json_member always[] = {
        {"mode", json_object_new_string(mode)},
        {"method", json_object_new_string(frame->method == IPC_METHOD_DEPTH ? "depth" : "geometry")},
        {"frame", json_object_new_uint64(frame->number)},
        {"synthesised", json_object_new_boolean(request->synthesised)},
        {"phase", json_number(request->synthesised ? request->phase : 1)},
        {"game_size", JSON_INTEGERS(frame->game_size[0], frame->game_size[1])},
        {"hud_blend", json_object_new_string(frame->hud_blended_linear ? "linear" : "encoded")},
        {"game_fov", json_floats(frame->game_fov, 2)},
        {"game_tangents", json_floats(frame->game_tangents, 4)},
        {"world_scale", json_number(frame->world_scale)},
        {"origin", describe_pose(&frame->poses.origin)},
        {"views", describe_views(frame->poses.views)},
        {0},
    };
    json_object *json = json_extend(json_object_new_object(), always);
    if (frame->aim_distance_m > 0)
        json = JSON_EXTEND(json, {"shot_start", json_floats(frame->shot_start, 3)},
                           {"aim_distance", json_number(frame->aim_distance_m)});
    if (dump->depth_bytes)
        json = JSON_EXTEND(json, {"depth_size", JSON_INTEGERS(dump->depth_extent.width, dump->depth_extent.height)});
    if (frame->has_motion)
        json = JSON_EXTEND(json, {"camera_motion", json_floats(frame->camera_motion, 16)});
    if (dump->is_checked)
        json = JSON_EXTEND(json, {"check", describe_check(&dump->check)});
    return json;
}

static bool give_description(const struct dump *dump, const struct dump_sink *sink)
{
    json_object *json = describe(dump);
    const char *text =
        json ? json_object_to_json_string_ext(json, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED) : NULL;
    bool saved = text && sink->take(sink->context, "frame.json", text, strlen(text));
    json_object_put(json);
    return saved;
}

/* For one that is finite and not negative. */
static float from_half(uint16_t bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    return ldexpf((float)(exponent ? fraction + 1024 : 2 * fraction), exponent - 25);
}

static bool give_depth(const struct dump *dump, const struct dump_sink *sink)
{
    if (!dump->depth_bytes)
        return true;
    size_t count = dump->depth_bytes / sizeof(uint16_t);
    const uint16_t *halves = (const uint16_t *)(dump->pixels + dump->size_bytes);
    float *depths = malloc(count * sizeof *depths);
    for (size_t i = 0; depths && i < count; i++)
        depths[i] = from_half(halves[i]);
    bool saved = depths && sink->take(sink->context, "depth.f32", depths, count * sizeof *depths);
    free(depths);
    return saved;
}

bool dump_give_files(struct dump *dump, const struct dump_sink *sink)
{
    const struct dump_request *request = &dump->request;
    bool is_hud = request->frame.mode != IPC_MODE_SCREEN;
    return give_png(dump, sink, "left.png", request->eyes[0], false) &&
           give_png(dump, sink, "right.png", request->eyes[1], false) &&
           give_png(dump, sink, is_hud ? "hud.png" : "screen.png", request->flat, is_hud) &&
           give_png(dump, sink, "scope.png", request->scope, false) && give_depth(dump, sink) &&
           give_description(dump, sink);
}

static bool save_in_folder(void *folder, const char *name, const void *data, size_t size)
{
    char path[PATH_MAX];
    return path_format(path, "%s/%s", (const char *)folder, name) && file_save(path, data, size);
}

static const char *const file_names[] = {"left.png",  "right.png", "hud.png",   "screen.png",
                                         "scope.png", "depth.f32", "frame.json"};

/* Only what a dump holds is removed, so a folder with anything else in it stays. */
static void remove_dump(const char *folder)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(file_names); i++)
        if (path_format(path, "%s/%s", folder, file_names[i]))
            (void)remove(path);
    (void)rmdir(folder);
}

void dump_write(struct dump *dump)
{
    const char *name = strrchr(dump->folder, '/');
    char unfinished[PATH_MAX];
    bool made = file_make_parent(dump->folder) &&
                path_format(unfinished, "%.*s/.dump-XXXXXX", (int)(name - dump->folder), dump->folder) &&
                mkdtemp(unfinished);
    bool ok = made && dump_give_files(dump, &(struct dump_sink){save_in_folder, unfinished});
    if (ok) {
        remove_dump(dump->folder);
        ok = rename(unfinished, dump->folder) == 0;
    }
    if (ok)
        log_info("dumped %s", dump->folder);
    else
        log_warn("cannot dump %s: %m", dump->folder);
    if (made && !ok)
        remove_dump(unfinished);
    dump_destroy(dump);
}
