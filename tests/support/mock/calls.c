/* What every entry point shares: dispatch, the lock, scripted faults, handles and enumeration. */
#include "mock.h"

#include <errno.h>
#include <openxr/openxr_loader_negotiation.h>
#include <signal.h>

struct mock mock = {.lock = PTHREAD_MUTEX_INITIALIZER};
_Thread_local const char *current_call = "";

static const struct function {
    const char *name;
    const char *extension;
    PFN_xrVoidFunction address;
} functions[] = {
#define ROW(name, extension) {#name, extension, (PFN_xrVoidFunction)mock_##name},
    MOCK_FUNCTIONS(ROW)
#undef ROW
};

static struct fault {
    XrResult result;
    int times; /* 0: every time */
    int64_t hang_ns;
    bool crash;
} faults[COUNT_OF(functions)];
static bool any_fault;

static int function_index(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (!strcmp(functions[i].name, name))
            return (int)i;
    return -1;
}

bool call_exists(const char *call)
{
    return function_index(call) >= 0;
}

static struct fault *fault_of(const char *call)
{
    any_fault = true;
    return &faults[function_index(call)];
}

void call_fail(const char *call, XrResult result, int times)
{
    *fault_of(call) = (struct fault){.result = result, .times = times};
}

void call_hang(const char *call, int64_t duration_ns)
{
    *fault_of(call) = (struct fault){.hang_ns = duration_ns};
}

void call_crash(const char *call)
{
    *fault_of(call) = (struct fault){.crash = true};
}

void call_heal(const char *call)
{
    *fault_of(call) = (struct fault){0};
}

void calls_reset(void)
{
    memset(faults, 0, sizeof(faults));
    any_fault = false;
}

int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

void sleep_until(int64_t when_ns)
{
    struct timespec when = {.tv_sec = when_ns / SECOND, .tv_nsec = when_ns % SECOND};
    pthread_mutex_unlock(&mock.lock);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when, NULL) == EINTR)
        continue;
    pthread_mutex_lock(&mock.lock);
}

static XrResult inject(const char *call, struct fault *fault)
{
    if (fault->crash || fault->hang_ns || fault->result)
        REPORT("fault", {"call", json_object_new_string(call)});
    if (fault->crash)
        raise(SIGKILL);
    for (int64_t start_ns = now_ns(); fault->hang_ns; script_run()) {
        if (now_ns() - start_ns >= fault->hang_ns)
            fault->hang_ns = 0;
        else
            sleep_until(now_ns() + MIN(fault->hang_ns, 10 * MS));
    }
    XrResult result = fault->result;
    if (fault->times && !--fault->times)
        fault->result = XR_SUCCESS;
    /* A loss is for good, as it is in a real runtime. */
    mock.lost |= result == XR_ERROR_INSTANCE_LOST;
    mock.session.lost |= result == XR_ERROR_SESSION_LOST;
    return result;
}

XrResult call_enter(const char *call)
{
    pthread_mutex_lock(&mock.lock);
    current_call = call;
    if (!mock.live)
        script_start();
    compositor_advance();
    script_run();
    return any_fault ? inject(call, fault_of(call)) : XR_SUCCESS;
}

void call_leave(const XrResult *unused)
{
    (void)unused;
    pthread_mutex_unlock(&mock.lock);
}

XrResult check_instance(XrInstance instance)
{
    REQUIRE(mock.live && instance == THE_INSTANCE, XR_ERROR_HANDLE_INVALID, "handle", "not a live instance");
    return mock.lost ? XR_ERROR_INSTANCE_LOST : XR_SUCCESS;
}

XrResult check_session(XrSession session)
{
    REQUIRE(mock.session.live && session == THE_SESSION, XR_ERROR_HANDLE_INVALID, "handle", "not a live session");
    if (mock.lost)
        return XR_ERROR_INSTANCE_LOST;
    return mock.session.lost ? XR_ERROR_SESSION_LOST : XR_SUCCESS;
}

XrResult enumerate(uint32_t capacity, uint32_t *count, const void *items, uint32_t needed)
{
    REQUIRE(count && (items || !capacity), XR_ERROR_VALIDATION_FAILURE, "two_call", "a null count or array");
    *count = needed;
    REQUIRE(!capacity || capacity >= needed, XR_ERROR_SIZE_INSUFFICIENT, "two_call", "room for %u of %u items",
            capacity, needed);
    return XR_SUCCESS;
}

XrResult enumerate_copy(uint32_t capacity, uint32_t *count, void *items, const void *from, uint32_t needed,
                        size_t item_size)
{
    TRY(enumerate(capacity, count, items, needed));
    if (capacity && items)
        memcpy(items, from, needed * item_size);
    return XR_SUCCESS;
}

void *table_find(void *table, size_t count, size_t size, uint64_t handle)
{
    uint64_t offset = handle - (uintptr_t)table;
    if (offset >= count * size || offset % size)
        return NULL;
    bool *live = (bool *)table + offset;
    return *live ? live : NULL;
}

void *table_add(void *table, size_t count, size_t size)
{
    /* Going round, instead of taking the first free slot, keeps a stale handle invalid for a while. */
    static size_t next;
    for (size_t i = 0; i < count; i++) {
        bool *live = (bool *)table + next++ % count * size;
        if (!*live) {
            memset(live, 0, size);
            *live = true;
            return live;
        }
    }
    return NULL;
}

static XrResult XRAPI_CALL get_function(XrInstance instance, const char *name, PFN_xrVoidFunction *function)
{
    (void)instance;
    int index = function_index(name);
    bool offered = index >= 0 && (!functions[index].extension || extension_enabled(functions[index].extension));
    *function = offered ? functions[index].address : NULL;
    return offered ? XR_SUCCESS : XR_ERROR_FUNCTION_UNSUPPORTED;
}

EXPORT XrResult XRAPI_CALL xrNegotiateLoaderRuntimeInterface(const XrNegotiateLoaderInfo *loader,
                                                             XrNegotiateRuntimeRequest *request);
XrResult XRAPI_CALL xrNegotiateLoaderRuntimeInterface(const XrNegotiateLoaderInfo *loader,
                                                      XrNegotiateRuntimeRequest *request)
{
    if (loader->minInterfaceVersion > 1 || loader->maxInterfaceVersion < 1)
        return XR_ERROR_INITIALIZATION_FAILED;
    request->runtimeInterfaceVersion = 1;
    request->runtimeApiVersion = XR_MAKE_VERSION(1, 0, 20);
    request->getInstanceProcAddr = get_function;
    return XR_SUCCESS;
}
