/* The API layer's negotiation and instances. Whatever goes wrong here, the app gets what the runtime answered. */
#include "openxr/layer.h"

#include "base/options.h"
#include "base/process.h"
#include "base/util.h"
#include "openxr/native.h"

#include <openxr/openxr_loader_negotiation.h>
#include <stdatomic.h>
#include <string.h>

#define LAYER_NAME "XR_APILAYER_UNFLAT_timing"

struct xr_below xr_below;
static _Atomic bool native;
static _Atomic(XrInstance) served;

bool openxr_app_is_native(void)
{
    return native;
}

static XrResult XRAPI_CALL get_function(XrInstance instance, const char *name, PFN_xrVoidFunction *function)
{
    XrResult result = xr_below.GetInstanceProcAddr(instance, name, function);
    if (result != XR_SUCCESS || !instance || instance != served)
        return result;
#define X(intercepted)                                                                                                 \
    if (strcmp(name, "xr" #intercepted) == 0)                                                                          \
        *function = (PFN_xrVoidFunction)xr_layer_##intercepted;
    INTERCEPTED_FUNCTIONS(X)
#undef X
    return result;
}

static bool load_below(XrInstance instance, const XrInstanceCreateInfo *info)
{
    /* Some layers hand out a function of an extension that is not enabled, and crash when it is called. */
    xr_below.convert_time = NULL;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->enabledExtensionNames[i], "XR_KHR_convert_timespec_time") == 0)
            xr_below.GetInstanceProcAddr(instance, "xrConvertTimeToTimespecTimeKHR", &xr_below.convert_time);
    bool whole = true;
#define X(name)                                                                                                        \
    whole &= xr_below.GetInstanceProcAddr(instance, "xr" #name, (PFN_xrVoidFunction *)&xr_below.name) == XR_SUCCESS;
    INTERCEPTED_FUNCTIONS(X)
#undef X
    return whole;
}

XrResult XRAPI_CALL xr_layer_DestroyInstance(XrInstance instance)
{
    xr_frames_finish();
    XrResult result = xr_below.DestroyInstance(instance);
    served = (XrInstance)XR_NULL_HANDLE;
    native = false;
    return result;
}

/* The loader puts each installed copy of the layer in the chain. The first acts, and leaves the others out. */
static const XrApiLayerNextInfo *last_copy(const XrApiLayerNextInfo *link)
{
    while (link->next && strcmp(link->next->layerName, LAYER_NAME) == 0)
        link = link->next;
    return link;
}

static XrResult XRAPI_CALL create_instance(const XrInstanceCreateInfo *info, const XrApiLayerCreateInfo *chain,
                                           XrInstance *instance)
{
    const XrApiLayerNextInfo *link = last_copy(chain->nextInfo);
    /* Copies that another layer keeps apart from this one are cut out of a copy of the chain. */
    XrApiLayerNextInfo rest[32];
    size_t count = 0;
    for (const XrApiLayerNextInfo *next = link->next; next && count < COUNT_OF(rest); count++) {
        const XrApiLayerNextInfo *last = last_copy(next);
        rest[count] = *last;
        memcpy(rest[count].layerName, next->layerName, sizeof next->layerName);
        if (count)
            rest[count - 1].next = &rest[count];
        next = last->next;
    }
    XrApiLayerCreateInfo below = *chain;
    below.nextInfo = count ? rest : NULL;

    /* The helper times its session itself. The flag is set early, because a runtime makes a VkInstance in this call. */
    bool first = !process_is_helper() && !atomic_exchange(&native, true);
    xr_below.GetInstanceProcAddr = link->nextGetInstanceProcAddr;
    XrResult result = link->nextCreateApiLayerInstance(info, &below, instance);
    if (first && XR_FAILED(result))
        native = false;
    if (first && XR_SUCCEEDED(result) && options_load(info->applicationInfo.applicationName) &&
        load_below(*instance, info))
        served = *instance;
    return result;
}

EXPORT XrResult XRAPI_CALL xrNegotiateLoaderApiLayerInterface(const XrNegotiateLoaderInfo *loader, const char *name,
                                                              XrNegotiateApiLayerRequest *request);
XrResult XRAPI_CALL xrNegotiateLoaderApiLayerInterface(const XrNegotiateLoaderInfo *loader, const char *name,
                                                       XrNegotiateApiLayerRequest *request)
{
    (void)name;
    bool known = loader->structType == XR_LOADER_INTERFACE_STRUCT_LOADER_INFO &&
                 loader->structVersion == XR_LOADER_INFO_STRUCT_VERSION && loader->structSize == sizeof *loader &&
                 request->structType == XR_LOADER_INTERFACE_STRUCT_API_LAYER_REQUEST &&
                 request->structVersion == XR_API_LAYER_INFO_STRUCT_VERSION && request->structSize == sizeof *request;
    if (!known || loader->minInterfaceVersion > XR_CURRENT_LOADER_API_LAYER_VERSION ||
        loader->maxInterfaceVersion < XR_CURRENT_LOADER_API_LAYER_VERSION ||
        XR_VERSION_MAJOR(loader->minApiVersion) > 1)
        return XR_ERROR_INITIALIZATION_FAILED;
    request->layerInterfaceVersion = XR_CURRENT_LOADER_API_LAYER_VERSION;
    request->layerApiVersion = MAX(XR_MAKE_VERSION(1, 0, 0), loader->minApiVersion);
    request->getInstanceProcAddr = get_function;
    request->createApiLayerInstance = create_instance;
    return XR_SUCCESS;
}
