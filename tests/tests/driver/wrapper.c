// A Vulkan driver that passes every call on to lavapipe, but can hold work back or lose the device.
//
// A test steers it through files in the folder that GEXEC_DRIVER_FOLDER names:
//
//   lose-at-submit  While it exists, a submission runs nothing and loses the device.
//   lose-at-wait    While it exists, asking how far the work has got reports a lost device.
//   horizon         Holds a number. Submissions with a higher number seem to be still running.
//
// It reports through two more:
//
//   submissions     One line for each submission: its number, and how many command buffers it has.
//   blocked         Appears when a thread waits for a submission past the horizon.
//
// The number of a submission is the value that it gives to wgpu's timeline semaphore.

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The little of Vulkan that is needed here, so that its headers need not be installed.

typedef int32_t VkResult;
typedef void *VkDispatchable;
typedef uint64_t VkHandle;
typedef void *(*GetProcAddr)(VkDispatchable, const char *);

enum { VK_SUCCESS = 0, VK_ERROR_DEVICE_LOST = -4 };
enum { VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO = 1000207003 };

typedef struct VkBaseInStructure {
    int32_t sType;
    const struct VkBaseInStructure *pNext;
} VkBaseInStructure;

typedef struct {
    VkBaseInStructure base;
    uint32_t waitSemaphoreCount;
    const VkHandle *pWaitSemaphores;
    const uint32_t *pWaitDstStageMask;
    uint32_t commandBufferCount;
    const VkDispatchable *pCommandBuffers;
    uint32_t signalSemaphoreCount;
    const VkHandle *pSignalSemaphores;
} VkSubmitInfo;

typedef struct {
    VkBaseInStructure base;
    uint32_t waitSemaphoreValueCount;
    const uint64_t *pWaitSemaphoreValues;
    uint32_t signalSemaphoreValueCount;
    const uint64_t *pSignalSemaphoreValues;
} VkTimelineSemaphoreSubmitInfo;

typedef struct {
    VkBaseInStructure base;
    uint32_t flags;
    uint32_t semaphoreCount;
    const VkHandle *pSemaphores;
    const uint64_t *pValues;
} VkSemaphoreWaitInfo;

// The files.

static FILE *open_file(const char *name, const char *mode) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", getenv("GEXEC_DRIVER_FOLDER"), name);
    return fopen(path, mode);
}

static bool file_exists(const char *name) {
    FILE *file = open_file(name, "r");
    if (file) fclose(file);
    return file != NULL;
}

static void create_file(const char *name) { fclose(open_file(name, "w")); }

static uint64_t read_horizon(void) {
    uint64_t horizon = UINT64_MAX;
    FILE *file = open_file("horizon", "r");
    if (file) {
        if (fscanf(file, "%" SCNu64, &horizon) != 1) abort();
        fclose(file);
    }
    return horizon;
}

static uint64_t number_of(const VkSubmitInfo *submission) {
    const VkBaseInStructure *next = submission->base.pNext;
    while (next && next->sType != VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO) {
        next = next->pNext;
    }
    if (!next) {
        fputs("the driver wrapper needs a lavapipe with timeline semaphores\n", stderr);
        abort();
    }
    // wgpu signals its timeline semaphore last.
    const VkTimelineSemaphoreSubmitInfo *timeline = (const void *)next;
    return timeline->pSignalSemaphoreValues[timeline->signalSemaphoreValueCount - 1];
}

static void log_submission(const VkSubmitInfo *submission) {
    FILE *log = open_file("submissions", "a");
    fprintf(log, "%" PRIu64 " %" PRIu32 "\n", number_of(submission),
            submission->commandBufferCount);
    fclose(log);
}

// The calls that are wrapped.

static struct {
    GetProcAddr get_device_proc_addr;
    VkResult (*queue_submit)(VkDispatchable, uint32_t, const VkSubmitInfo *, VkHandle);
    VkResult (*queue_wait_idle)(VkDispatchable);
    VkResult (*wait_semaphores)(VkDispatchable, const VkSemaphoreWaitInfo *, uint64_t);
    VkResult (*get_counter_value)(VkDispatchable, VkHandle, uint64_t *);
} lavapipe;

static VkResult unless_lost(VkResult result) {
    return file_exists("lose-at-wait") ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult queue_submit(VkDispatchable queue, uint32_t count, const VkSubmitInfo *submissions,
                             VkHandle fence) {
    if (file_exists("lose-at-submit")) {
        // A device stays lost.
        create_file("lose-at-wait");
        return VK_ERROR_DEVICE_LOST;
    }
    for (uint32_t index = 0; index < count; index++) log_submission(&submissions[index]);
    return lavapipe.queue_submit(queue, count, submissions, fence);
}

// It really waits even if the device is lost, because wgpu frees the work's memory next.
static VkResult queue_wait_idle(VkDispatchable queue) {
    return unless_lost(lavapipe.queue_wait_idle(queue));
}

static VkResult wait_semaphores(VkDispatchable device, const VkSemaphoreWaitInfo *info,
                                uint64_t timeout) {
    while (info->pValues[0] > read_horizon()) {
        if (file_exists("lose-at-wait")) return VK_ERROR_DEVICE_LOST;
        create_file("blocked");
        usleep(1000);
    }
    return unless_lost(lavapipe.wait_semaphores(device, info, timeout));
}

static VkResult get_counter_value(VkDispatchable device, VkHandle semaphore, uint64_t *value) {
    VkResult result = lavapipe.get_counter_value(device, semaphore, value);
    uint64_t horizon = read_horizon();
    if (result == VK_SUCCESS && *value > horizon) *value = horizon;
    return unless_lost(result);
}

// How the Vulkan loader finds them.

static bool is_named(const char *name, const char *core_name) {
    size_t length = strlen(core_name);
    return strncmp(name, core_name, length) == 0 &&
           (name[length] == '\0' || strcmp(name + length, "KHR") == 0);
}

static void *get_device_proc_addr(VkDispatchable device, const char *name) {
    void *function = lavapipe.get_device_proc_addr(device, name);
    if (!function) return NULL;
    if (is_named(name, "vkGetDeviceProcAddr")) return get_device_proc_addr;
    if (is_named(name, "vkQueueSubmit")) {
        lavapipe.queue_submit = function;
        return queue_submit;
    }
    if (is_named(name, "vkQueueWaitIdle")) {
        lavapipe.queue_wait_idle = function;
        return queue_wait_idle;
    }
    if (is_named(name, "vkWaitSemaphores")) {
        lavapipe.wait_semaphores = function;
        return wait_semaphores;
    }
    if (is_named(name, "vkGetSemaphoreCounterValue")) {
        lavapipe.get_counter_value = function;
        return get_counter_value;
    }
    return function;
}

static void *lavapipe_symbol(const char *name) {
    void *library = dlopen("libvulkan_lvp.so", RTLD_NOW);
    if (!library) {
        fprintf(stderr,
                "these tests need lavapipe (%s); install it, which on Debian is the package "
                "mesa-vulkan-drivers, or add its folder to LD_LIBRARY_PATH\n",
                dlerror());
        _exit(1);
    }
    return dlsym(library, name);
}

void *vk_icdGetInstanceProcAddr(VkDispatchable instance, const char *name) {
    GetProcAddr get_proc_addr = lavapipe_symbol("vk_icdGetInstanceProcAddr");
    void *function = get_proc_addr(instance, name);
    if (function && is_named(name, "vkGetDeviceProcAddr")) {
        lavapipe.get_device_proc_addr = function;
        return get_device_proc_addr;
    }
    return function;
}

void *vk_icdGetPhysicalDeviceProcAddr(VkDispatchable instance, const char *name) {
    GetProcAddr get_proc_addr = lavapipe_symbol("vk_icdGetPhysicalDeviceProcAddr");
    return get_proc_addr(instance, name);
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    VkResult (*negotiate)(uint32_t *) = lavapipe_symbol("vk_icdNegotiateLoaderICDInterfaceVersion");
    // Later versions have the loader look for entry points that this wrapper does not have.
    if (*version > 5) *version = 5;
    return negotiate(version);
}
