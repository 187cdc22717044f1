#include "vulkan/object/memory_budget.h"

#include "base/log.h"
#include "base/options.h"
#include "ipc/image.h"
#include "vulkan/core/game_cache.h"
#include "vulkan/core/method.h"
#include "vulkan/object/objects.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define MEGABYTE_BITS 20
#define MEGABYTES(bytes) ((unsigned)((bytes) >> MEGABYTE_BITS))
#define ALLOCATION_BUCKET_BITS 10

struct allocation {
    uint64_t bytes;
    enum memory_owner owner;
    uint32_t type;
    bool is_moved;
};

struct memory_budget {
    struct memory_budget *next;
    PFN_vkAllocateMemory allocate; /* the driver's */
    PFN_vkFreeMemory free;
    struct ipc_gpu_id gpu;
    uint32_t heap; /* the largest of the GPU's own */
    uint64_t heap_bytes, budget_bytes;
    struct map allocations; /* of that heap, and those that are elsewhere for want of room in it */

    /* Under `lock`. */
    uint64_t needed[MEMORY_OWNERS]; /* all of those */
    uint64_t placed[MEMORY_OWNERS]; /* the ones in that heap */
    uint64_t images[MEMORY_USES];
    struct memory_situation situation; /* its `wanted` is 0 x 0 until there is a plan */
    struct memory_plan plan;
    struct memory_demand peak;
    bool ran_short;
    bool expects_frames;          /* else the game began with no headset, and may never get one */
    _Atomic uint64_t lowered_eye; /* the plan's width and height in a half each, or 0 if they are as wanted */
    _Atomic bool needs_step_down, has_stepped_down;
};

/* It also guards the list, in which a physical device finds its devices. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct memory_budget *budgets;

/* What a game needs depends on the GPU, as it chooses its settings by that. */
static uint64_t cache_key(const struct memory_budget *budget, bool has_one_view)
{
    return XXH3_64bits_withSeed(&budget->heap_bytes, sizeof budget->heap_bytes, has_one_view) | UINT64_C(1) << 63;
}

static struct memory_demand recall(const struct device *device, bool has_one_view, struct memory_demand otherwise)
{
    const struct memory_budget *budget = device->memory_budget;
    uint64_t value = game_cache_get(device->objects->game_cache, cache_key(budget, has_one_view));
    /* Kilobytes in the upper 48 bits. */
    return value ? (struct memory_demand){MIN(value >> 16, budget->heap_bytes >> 10) << 10, value & UINT16_MAX}
                 : otherwise;
}

static struct memory_demand expected_demand(const struct device *device, struct image_size window)
{
    struct memory_demand stereo = recall(device, false, memory_demand_guess(device->memory_budget->budget_bytes));
    return device->untouched ? recall(device, true, memory_demand_of_one_view(stereo, window)) : stereo;
}

static void remember(const struct device *device, struct memory_demand demand)
{
    struct game_cache *cache = device->objects->game_cache;
    uint64_t key = cache_key(device->memory_budget, device->untouched);
    uint64_t value = demand.fixed_bytes >> 10 << 16 | MIN(demand.bytes_per_eye_pixel, UINT16_MAX);
    if (game_cache_keep(cache, key, value))
        return;
    game_cache_forget(cache, key);
    game_cache_add(cache, key, value);
}

static uint64_t sum(const uint64_t *bytes, size_t count)
{
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += bytes[i];
    return total;
}

static bool has_plan(const struct memory_budget *budget)
{
    return budget->situation.wanted.width;
}

/* The helper makes its images when its first frame comes. The orientation probe has a tiny one. */
static bool has_sent_frames(const struct memory_budget *budget)
{
    struct image_size sent = budget->situation.has_one_view ? budget->situation.window : budget->plan.eye;
    return budget->needed[MEMORY_OF_LINK] > (uint64_t)sent.width * sent.height;
}

static uint64_t helper_bytes(const struct memory_budget *budget)
{
    return has_sent_frames(budget) ? budget->plan.helper_bytes : 0;
}

/* With the lock held, as for the next. */
static struct memory_demand demand_now(const struct memory_budget *budget, uint64_t more_bytes)
{
    uint64_t all = budget->needed[MEMORY_OF_GAME] + budget->needed[MEMORY_OF_LAYER] + more_bytes;
    /* Images may share their memory, or have none yet. */
    uint64_t scaled = MIN(budget->images[MEMORY_FOR_SCALED], all);
    uint64_t pixels = (uint64_t)budget->plan.eye.width * budget->plan.eye.height;
    return (struct memory_demand){all - MIN(scaled + budget->images[MEMORY_FOR_DOUBT], all),
                                  pixels ? (uint32_t)((scaled + pixels - 1) / pixels) : 0};
}

/* Returns whether there are eyes so small that the game would have fitted. */
static bool note_demand(struct device *device, uint64_t more_bytes)
{
    struct memory_budget *budget = device->memory_budget;
    if (!has_plan(budget))
        return true;
    struct memory_demand now = demand_now(budget, more_bytes);
    budget->peak.fixed_bytes = MAX(budget->peak.fixed_bytes, now.fixed_bytes);
    budget->peak.bytes_per_eye_pixel = MAX(budget->peak.bytes_per_eye_pixel, now.bytes_per_eye_pixel);
    remember(device, memory_demand_revise(budget->situation.demand, budget->peak, budget->ran_short));
    struct memory_situation known = budget->situation;
    known.demand = budget->peak;
    return memory_plan_make(&known).fits;
}

/* The extension need not be enabled for this, and a driver that lacks it leaves the figures at 0. */
static struct memory_figures ask_driver(const struct device *device)
{
    struct memory_budget *budget = device->memory_budget;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT figures = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &figures};
    device->instance->vk.GetPhysicalDeviceMemoryProperties2(device->physical, &properties);
    if (figures.heapBudget[budget->heap])
        return (struct memory_figures){figures.heapBudget[budget->heap], figures.heapUsage[budget->heap]};
    pthread_mutex_lock(&lock);
    uint64_t used = sum(budget->placed, MEMORY_OWNERS) + helper_bytes(budget);
    pthread_mutex_unlock(&lock);
    return (struct memory_figures){budget->heap_bytes, used};
}

static void count(struct memory_budget *budget, const struct allocation *allocation, bool is_local, int sign)
{
    budget->needed[allocation->owner] += (uint64_t)sign * allocation->bytes;
    if (is_local)
        budget->placed[allocation->owner] += (uint64_t)sign * allocation->bytes;
}

/* `refused_bytes` is 0 where the driver does not refuse, but pages memory out. */
static void review(struct device *device, uint64_t refused_bytes)
{
    struct memory_budget *budget = device->memory_budget;
    pthread_mutex_lock(&lock);
    uint64_t game = budget->needed[MEMORY_OF_GAME];
    uint64_t all = sum(budget->needed, MEMORY_OWNERS) + helper_bytes(budget);
    bool was_short = budget->ran_short;
    bool is_short = refused_bytes || all > budget->heap_bytes;
    budget->ran_short |= is_short;
    bool could_fit = note_demand(device, refused_bytes);
    pthread_mutex_unlock(&lock);
    if (!is_short)
        return;
    if (!was_short)
        log_warn("the GPU's %u MB of memory are full: the game has %u MB%s, and unflat about %u MB",
                 MEGABYTES(budget->heap_bytes), MEGABYTES(game), device->untouched ? "" : " with its second eye",
                 MEGABYTES(all - game));
    if (!could_fit)
        budget->needs_step_down = true;
    /* Many games end at once when they are refused memory. */
    if (refused_bytes)
        game_cache_save_now(device->objects->game_cache);
}

static bool is_local(const struct device *device, uint32_t type)
{
    return device->memory.memoryTypes[type].heapIndex == device->memory_budget->heap;
}

static VkResult allocate(struct device *device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, struct allocation allocation, VkDeviceMemory *made)
{
    struct memory_budget *budget = device->memory_budget;
    allocation.bytes = info->allocationSize;
    allocation.type = info->memoryTypeIndex;
    bool local = is_local(device, allocation.type);
    if (!local && allocation.owner == MEMORY_OF_GAME && !allocation.is_moved)
        return budget->allocate(device->handle, info, allocator, made);
    struct allocation *record = record_copy(&allocation, sizeof allocation);
    VkResult result = record ? budget->allocate(device->handle, info, allocator, made) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result == VK_SUCCESS && !map_put(&budget->allocations, KEY(*made), record)) {
        budget->free(device->handle, *made, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    if (result != VK_SUCCESS) {
        free(record);
        if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY && local && allocation.bytes < budget->heap_bytes &&
            memory_is_full(ask_driver(device), allocation.bytes))
            review(device, allocation.bytes);
        return result;
    }
    pthread_mutex_lock(&lock);
    count(budget, record, local, 1);
    pthread_mutex_unlock(&lock);
    review(device, 0);
    return VK_SUCCESS;
}

VkResult memory_budget_allocate(struct device *device, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, bool is_moved, VkDeviceMemory *made)
{
    VkResult result =
        allocate(device, info, allocator, (struct allocation){.owner = MEMORY_OF_GAME, .is_moved = is_moved}, made);
    /* Here, as the layer holds locks when it allocates for itself. */
    struct memory_budget *budget = device->memory_budget;
    if (budget->needs_step_down && !atomic_exchange(&budget->has_stepped_down, true))
        method_lack_memory(device);
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_for_layer(VkDevice handle, const VkMemoryAllocateInfo *info,
                                                         const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    return allocate(device_of(handle), info, allocator, (struct allocation){.owner = MEMORY_OF_LAYER}, made);
}

static VKAPI_ATTR VkResult VKAPI_CALL allocate_for_link(VkDevice handle, const VkMemoryAllocateInfo *info,
                                                        const VkAllocationCallbacks *allocator, VkDeviceMemory *made)
{
    return allocate(device_of(handle), info, allocator, (struct allocation){.owner = MEMORY_OF_LINK}, made);
}

static VKAPI_ATTR void VKAPI_CALL free_counted(VkDevice handle, VkDeviceMemory memory,
                                               const VkAllocationCallbacks *allocator)
{
    struct device *device = device_of(handle);
    struct memory_budget *budget = device->memory_budget;
    struct allocation *record = map_take(&budget->allocations, KEY(memory));
    if (record) {
        pthread_mutex_lock(&lock);
        count(budget, record, is_local(device, record->type), -1);
        pthread_mutex_unlock(&lock);
        free(record);
    }
    budget->free(handle, memory, allocator);
}

PFN_vkVoidFunction memory_budget_layer_proc_addr(VkDevice handle, const char *name)
{
    if (!strcmp(name, "vkAllocateMemory"))
        return (PFN_vkVoidFunction)allocate_for_layer;
    return strcmp(name, "vkFreeMemory") ? device_of(handle)->vk.GetDeviceProcAddr(handle, name)
                                        : (PFN_vkVoidFunction)free_counted;
}

PFN_vkVoidFunction memory_budget_link_proc_addr(VkDevice handle, const char *name)
{
    return strcmp(name, "vkAllocateMemory") ? memory_budget_layer_proc_addr(handle, name)
                                            : (PFN_vkVoidFunction)allocate_for_link;
}

static uint32_t largest_local_heap(const VkPhysicalDeviceMemoryProperties *memory)
{
    uint32_t largest = 0;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < memory->memoryHeapCount; i++) {
        if (memory->memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT && memory->memoryHeaps[i].size > bytes) {
            largest = i;
            bytes = memory->memoryHeaps[i].size;
        }
    }
    return largest;
}

bool memory_budget_init(struct device *device)
{
    struct memory_budget *budget = calloc(1, sizeof *budget);
    if (!budget || !map_init(&budget->allocations, ALLOCATION_BUCKET_BITS)) {
        free(budget);
        return false;
    }
    budget->allocate = device->vk.AllocateMemory;
    budget->free = device->vk.FreeMemory;
    budget->gpu = ipc_gpu_identify(device->physical, device->instance->vk.GetPhysicalDeviceProperties2);
    budget->heap = largest_local_heap(&device->memory);
    budget->heap_bytes = device->memory.memoryHeaps[budget->heap].size;
    budget->expects_frames = device->method.ladder.untouched != LADDER_NO_HEADSET;
    device->memory_budget = budget;
    /* Now, as later it would leave out the helper's memory, which the plan counts itself. */
    budget->budget_bytes = ask_driver(device).budget_bytes;
    device->vk.AllocateMemory = allocate_for_layer;
    device->vk.FreeMemory = free_counted;
    pthread_mutex_lock(&lock);
    budget->next = budgets;
    budgets = budget;
    pthread_mutex_unlock(&lock);
    return true;
}

static void free_record(void *record, void *unused)
{
    (void)unused;
    free(record);
}

void memory_budget_finish(struct device *device)
{
    struct memory_budget *budget = device->memory_budget;
    if (!budget)
        return;
    pthread_mutex_lock(&lock);
    struct memory_budget **link = &budgets;
    while (*link != budget)
        link = &(*link)->next;
    *link = budget->next;
    pthread_mutex_unlock(&lock);
    device->vk.AllocateMemory = budget->allocate;
    device->vk.FreeMemory = budget->free;
    map_each(&budget->allocations, free_record, NULL);
    map_finish(&budget->allocations);
    free(budget);
    device->memory_budget = NULL;
}

uint32_t memory_budget_moved_type(const struct device *device, VkDeviceMemory memory)
{
    const struct allocation *record = map_get(&device->memory_budget->allocations, KEY(memory));
    return record && record->is_moved ? 1u << record->type : 0;
}

uint64_t memory_budget_heap_bytes(const struct device *device)
{
    return device->memory_budget->heap_bytes;
}

uint32_t memory_budget_local_types(const struct device *device)
{
    uint32_t types = 0;
    for (uint32_t type = 0; type < device->memory.memoryTypeCount; type++)
        types |= (uint32_t)is_local(device, type) << type;
    return types;
}

bool memory_budget_is_to_blame(struct device *device, uint64_t bytes)
{
    const struct memory_budget *budget = device->memory_budget;
    pthread_mutex_lock(&lock);
    /* The game's own targets would be smaller, but not nothing, so this errs towards blaming the layer. */
    uint64_t game = budget->needed[MEMORY_OF_GAME] + bytes;
    bool would_fit = game <= budget->heap_bytes + sum(budget->images, MEMORY_USES);
    pthread_mutex_unlock(&lock);
    return would_fit && memory_is_full(ask_driver(device), bytes);
}

uint64_t memory_budget_of_headset(struct device *device)
{
    const struct memory_budget *budget = device->memory_budget;
    pthread_mutex_lock(&lock);
    uint64_t bytes = budget->situation.has_helper ? budget->placed[MEMORY_OF_LINK] + helper_bytes(budget) : 0;
    pthread_mutex_unlock(&lock);
    return bytes;
}

static struct memory_situation situation_of(const struct device *device, VkExtent2D game, VkExtent2D wanted)
{
    const struct options *chosen = options();
    float scale = chosen->resolution_scale ? chosen->resolution_scale : 1;
    return (struct memory_situation){
        .window = {game.width, game.height},
        .recommended = {(uint32_t)((float)wanted.width / scale), (uint32_t)((float)wanted.height / scale)},
        .wanted = {wanted.width, wanted.height},
        .has_helper = chosen->output != OUTPUT_WINDOW,
        .upscales = chosen->upscale || !chosen->resolution_scale,
        .has_one_view = device->untouched,
    };
}

VkExtent2D memory_budget_fit_eye(struct device *device, VkExtent2D game, VkExtent2D wanted, bool is_window)
{
    struct memory_budget *budget = device->memory_budget;
    struct memory_situation situation = situation_of(device, game, wanted);
    pthread_mutex_lock(&lock);
    situation.budget_bytes = budget->budget_bytes;
    situation.demand = budget->situation.demand;
    /* Once, so that all of a run's targets agree. A game may have loaded its world before it makes one. */
    if (!has_plan(budget)) {
        situation.demand = expected_demand(device, situation.window);
        situation.demand.fixed_bytes = MAX(situation.demand.fixed_bytes, demand_now(budget, 0).fixed_bytes);
    }
    bool is_main = is_window || !has_plan(budget);
    if (!is_main)
        situation.window = budget->situation.window;
    struct memory_plan plan = memory_plan_make(&situation);
    bool is_news = is_main && plan.eye.width != budget->plan.eye.width;
    if (is_main) {
        budget->situation = situation;
        budget->plan = plan;
        budget->lowered_eye = plan.eye.width == wanted.width ? 0 : (uint64_t)plan.eye.width << 32 | plan.eye.height;
    }
    pthread_mutex_unlock(&lock);
    if (is_news && plan.eye.width != situation.wanted.width)
        log_info("each eye has %u x %u in place of %u x %u, as %u MB of the GPU's memory are free and the game is "
                 "expected to need %u MB beside its targets",
                 plan.eye.width, plan.eye.height, situation.wanted.width, situation.wanted.height,
                 MEGABYTES(situation.budget_bytes), MEGABYTES(situation.demand.fixed_bytes));
    return (VkExtent2D){plan.eye.width, plan.eye.height};
}

void memory_budget_limit_warp(const struct device *device, uint32_t largest_eye[2])
{
    uint64_t eye = device->memory_budget->lowered_eye;
    largest_eye[0] = (uint32_t)(eye >> 32);
    largest_eye[1] = (uint32_t)eye;
}

void memory_budget_add_image(struct device *device, struct memory_share share)
{
    pthread_mutex_lock(&lock);
    device->memory_budget->images[share.use] += share.bytes;
    pthread_mutex_unlock(&lock);
}

void memory_budget_remove_image(struct device *device, struct memory_share share)
{
    memory_budget_add_image(device, (struct memory_share){share.use, -share.bytes});
}

bool memory_budget_has_spare(struct device *device)
{
    const struct memory_budget *budget = device->memory_budget;
    pthread_mutex_lock(&lock);
    struct memory_situation now = budget->situation;
    now.demand.fixed_bytes = MAX(now.demand.fixed_bytes, demand_now(budget, 0).fixed_bytes);
    bool has_spare =
        !has_plan(budget) || budget->images[MEMORY_FOR_DOUBT] < memory_plan_with(&now, budget->plan.eye).spare_bytes;
    pthread_mutex_unlock(&lock);
    return has_spare;
}

static void correct_figures(const struct memory_budget *budget, VkPhysicalDeviceMemoryBudgetPropertiesEXT *figures)
{
    bool is_pending = budget->expects_frames && !has_sent_frames(budget);
    uint64_t pending = is_pending ? budget->plan.link_bytes + budget->plan.helper_bytes : 0;
    struct memory_figures told = memory_figures_for_game(
        (struct memory_figures){figures->heapBudget[budget->heap], figures->heapUsage[budget->heap]},
        budget->placed[MEMORY_OF_LAYER] + budget->placed[MEMORY_OF_LINK], pending);
    figures->heapBudget[budget->heap] = told.budget_bytes;
    figures->heapUsage[budget->heap] = told.usage_bytes;
}

/* Wine's DXGI asks through an instance of its own, so the devices are found by their GPU. */
void memory_budget_correct(const struct instance *instance, VkPhysicalDevice physical,
                           VkPhysicalDeviceMemoryBudgetPropertiesEXT *figures)
{
    struct ipc_gpu_id gpu = ipc_gpu_identify(physical, instance->vk.GetPhysicalDeviceProperties2);
    pthread_mutex_lock(&lock);
    for (const struct memory_budget *budget = budgets; budget; budget = budget->next)
        if (!memcmp(&budget->gpu, &gpu, sizeof gpu))
            correct_figures(budget, figures);
    pthread_mutex_unlock(&lock);
}
