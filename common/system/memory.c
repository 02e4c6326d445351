#include "common/system/memory.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define CGROUP_ROOT "/sys/fs/cgroup"

static uint64_t limit_of_cgroup(const char *folder) {
    g_autofree char *path = g_build_filename(folder, "memory.max", NULL), *text = NULL;
    const bool limited = g_file_get_contents(path, &text, NULL, NULL) && g_ascii_isdigit(*text);
    return limited ? g_ascii_strtoull(text, NULL, 10) : UINT64_MAX;
}

/* Containers and Slurm set their limits on the process's control group, or on one above it. */
uint64_t mv_memory_of_machine(void) {
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    g_autofree char *groups = NULL;
    if (g_file_get_contents("/proc/self/cgroup", &groups, NULL, NULL) &&
        g_str_has_prefix(groups, "0::")) {
        g_autofree char *folder = g_strconcat(CGROUP_ROOT, g_strchomp(groups + 3), NULL);
        for (; g_str_has_prefix(folder, CGROUP_ROOT); *strrchr(folder, '/') = '\0') {
            const uint64_t limit = limit_of_cgroup(folder);
            bytes = MIN(bytes, limit);
        }
    }
    return bytes;
}

uint64_t mv_memory_of_process(void) {
    struct rlimit space = {.rlim_cur = RLIM_INFINITY}, data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    g_autofree char *pages = NULL;
    const uint64_t used = g_file_get_contents("/proc/self/statm", &pages, NULL, NULL)
                              ? g_ascii_strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE)
                              : 0;
    return MIN(space.rlim_cur - MIN(used, space.rlim_cur), data.rlim_cur);
}
