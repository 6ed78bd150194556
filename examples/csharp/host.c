/* A kbench plug-in that starts .NET, and finds kernels among the [UnmanagedCallersOnly] methods of
 * the class Kernels. ASSEMBLY is the path of Kernels.dll less its suffix. */
#include <coreclr_delegates.h>
#include <hostfxr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MISSING_METHOD = (int)0x80131513 };

int hostfxr_initialize_for_runtime_config(const char *path, const void *options,
                                          hostfxr_handle *host);
int hostfxr_get_runtime_delegate(hostfxr_handle host, enum hostfxr_delegate_type type, void **got);

static void require(int status, const char *action) {
    if (status >= 0)
        return;
    fprintf(stderr, ".NET could not %s: error %#x\n", action, (unsigned)status);
    exit(1);
}

void *kbench_lookup(const char *name) {
    static load_assembly_and_get_function_pointer_fn find;
    if (!find) {
        hostfxr_handle host;
        /* kbench's workers end abruptly, so each would leave a debugger's pipes in /tmp. */
        setenv("DOTNET_EnableDiagnostics", "0", 0);
        require(hostfxr_initialize_for_runtime_config(ASSEMBLY ".runtimeconfig.json", NULL, &host),
                "read its configuration");
        require(hostfxr_get_runtime_delegate(host, hdt_load_assembly_and_get_function_pointer,
                                             (void **)&find),
                "start");
    }
    void *method = NULL;
    int status =
        find(ASSEMBLY ".dll", "Kernels, Kernels", name, UNMANAGEDCALLERSONLY_METHOD, NULL, &method);
    if (status == MISSING_METHOD)
        return NULL;
    require(status, "load the method");
    return strcmp(name, "kbench_contract") == 0 ? ((void *(*)(void))method)() : method;
}
