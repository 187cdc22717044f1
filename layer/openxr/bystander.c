/* An API layer that does nothing, for 32-bit apps where only the 64-bit layer is installed. A manifest cannot name an
 * architecture, and the loader fails xrCreateInstance if it finds implicit layers and can load none of them. It uses no
 * library, so it builds where there is none for 32 bits. */
#include <openxr/openxr_loader_negotiation.h>

static PFN_xrGetInstanceProcAddr get_below;

static XrResult XRAPI_CALL get_function(XrInstance instance, const char *name, PFN_xrVoidFunction *function)
{
    return get_below(instance, name, function);
}

static XrResult XRAPI_CALL create_instance(const XrInstanceCreateInfo *info, const XrApiLayerCreateInfo *chain,
                                           XrInstance *instance)
{
    XrApiLayerCreateInfo below = *chain;
    below.nextInfo = chain->nextInfo->next;
    get_below = chain->nextInfo->nextGetInstanceProcAddr;
    return chain->nextInfo->nextCreateApiLayerInstance(info, &below, instance);
}

__attribute__((visibility("default"))) XrResult XRAPI_CALL xrNegotiateLoaderApiLayerInterface(
    const XrNegotiateLoaderInfo *loader, const char *name, XrNegotiateApiLayerRequest *request);
XrResult XRAPI_CALL xrNegotiateLoaderApiLayerInterface(const XrNegotiateLoaderInfo *loader, const char *name,
                                                       XrNegotiateApiLayerRequest *request)
{
    (void)loader;
    (void)name;
    request->layerInterfaceVersion = XR_CURRENT_LOADER_API_LAYER_VERSION;
    request->layerApiVersion = XR_MAKE_VERSION(1, 0, 0);
    request->getInstanceProcAddr = get_function;
    request->createApiLayerInstance = create_instance;
    return XR_SUCCESS;
}
