#include "scheduler/binding/topology.h"

#include "core/base/ascii.h"
#include "core/base/error.h"
#include "core/base/file.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static yoke_status prepare(unsigned long flags, hwloc_topology_t *topology) {
    /* These would start drivers that the application has not asked for; "pci" only adds names to
     * what hwloc reads from sysfs. One that this hwloc lacks need not be excluded. */
    static const char *const plugins[] = {"cuda",      "nvml", "opencl", "rsmi",
                                          "levelzero", "gl",   "pci"};
    if (hwloc_topology_init(topology))
        return yk_out_of_memory();
    hwloc_topology_set_flags(*topology, flags | HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED |
                                            HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_io_types_filter(*topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    for (size_t i = 0; i < YK_COUNT(plugins); i++)
        hwloc_topology_set_components(*topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST,
                                      plugins[i]);
    return YOKE_SUCCESS;
}

static bool is_finite(hwloc_const_bitmap_t set) {
    return set && hwloc_bitmap_weight(set) >= 0 && hwloc_bitmap_last(set) <= YK_LARGEST_CPU_NUMBER;
}

static bool level_is_sound(hwloc_topology_t topology, int depth) {
    for (hwloc_obj_t object = NULL;
         (object = hwloc_get_next_obj_by_depth(topology, depth, object));) {
        if (!is_finite(object->cpuset) || !is_finite(object->nodeset) ||
            (object->type == HWLOC_OBJ_NUMANODE && object->os_index > YK_LARGEST_CPU_NUMBER))
            return false;
    }
    return true;
}

/* hwloc takes a file's numbers as they come, even sets without an end. */
static bool is_sound(hwloc_topology_t topology) {
    bool sound = is_finite(hwloc_topology_get_allowed_cpuset(topology)) &&
                 level_is_sound(topology, HWLOC_TYPE_DEPTH_NUMANODE) &&
                 level_is_sound(topology, HWLOC_TYPE_DEPTH_MEMCACHE);
    for (int depth = 0; sound && depth < hwloc_topology_get_depth(topology); depth++)
        sound = level_is_sound(topology, depth);
    return sound;
}

static yoke_status finish(yoke_status status, hwloc_topology_t *topology) {
    if (!status && !is_sound(*topology))
        status = yoke_fail(YOKE_ERROR_FORMAT, "the topology numbers a CPU or a NUMA node above %d",
                           YK_LARGEST_CPU_NUMBER);
    if (status && *topology) {
        hwloc_topology_destroy(*topology);
        *topology = NULL;
    }
    return status;
}

/* Sites and Flux name a file of the node in HWLOC_XMLFILE, to save time. Unless told that it is
 * this node, hwloc binds nothing, and takes the CPUs that were allowed to whoever wrote the file.
 * The flags hold only for a file that is named through the API. As in hwloc, HWLOC_COMPONENTS
 * overrides the file. */
yoke_status yk_topology_of_node(hwloc_topology_t *topology) {
    const unsigned long this_node =
        HWLOC_TOPOLOGY_FLAG_IS_THISSYSTEM | HWLOC_TOPOLOGY_FLAG_THISSYSTEM_ALLOWED_RESOURCES;
    const char *file = secure_getenv("HWLOC_XMLFILE");
    const bool adopts_file =
        file && !secure_getenv("HWLOC_THISSYSTEM") && !secure_getenv("HWLOC_COMPONENTS");
    *topology = NULL;
    yoke_status status = prepare(adopts_file ? this_node : 0, topology);
    if (!status && adopts_file) /* If it cannot be read, hwloc looks at the node itself. */
        hwloc_topology_set_xml(*topology, file);
    if (!status && hwloc_topology_load(*topology))
        status = yoke_fail(YOKE_ERROR_UNAVAILABLE, "hwloc cannot read this node's topology%s: %s",
                           file ? " from HWLOC_XMLFILE" : "", strerror(errno));
    return finish(status, topology);
}

static yoke_status explain_unreadable(const char *path, const char *text) {
    static const char tag[] = "<topology version=\"";
    const char *version = strstr(text, tag);
    if (version && strtol(version + strlen(tag), NULL, 10) > HWLOC_VERSION_MAJOR)
        return yoke_fail(YOKE_ERROR_FORMAT,
                         "the topology %s is in XML format %.3s, which hwloc %s cannot load; "
                         "export it with `lstopo --export-xml-flags v2`",
                         path, version + strlen(tag), HWLOC_VERSION);
    return yoke_fail(YOKE_ERROR_FORMAT,
                     "the topology %s is not XML that hwloc can load; make it with `lstopo F.xml`",
                     path);
}

static bool parse(hwloc_topology_t topology, const char *text) {
    return !hwloc_topology_set_xmlbuffer(topology, text, (int)strlen(text) + 1) &&
           !hwloc_topology_load(topology);
}

/* hwloc asserts, and follows null pointers, on files that lack an attribute or contradict
 * themselves. So a child process loads the file first. */
static bool child_can_parse(hwloc_topology_t topology, const char *text) {
    enum { MOST_SECONDS = 15 };
    static const int endings[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGALRM};
    int channel[2];
    char answer = 0;
    if (pipe(channel))
        return true;
    const pid_t child = fork();
    if (child == 0) {
        for (size_t i = 0; i < YK_COUNT(endings); i++)
            signal(endings[i], SIG_DFL);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        close(STDERR_FILENO);
        alarm(MOST_SECONDS);
        if (!parse(topology, text))
            _exit(1);
        hwloc_topology_destroy(topology);
        _exit(write(channel[1], "y", 1) != 1);
    }
    close(channel[1]);
    while (child > 0 && read(channel[0], &answer, 1) < 0 && errno == EINTR)
        continue;
    close(channel[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return child < 0 || answer;
}

/* hwloc's own parser takes neither a carriage return nor anything before the first tag. */
static void tidy(char *text) {
    size_t length = 0;
    for (const char *from = yk_skip_byte_order_mark(text); *from; from++) {
        if (*from != '\r' && (length || !yk_is_space(*from)))
            text[length++] = *from;
    }
    text[length] = '\0';
}

yoke_status yk_topology_of_file(const char *path, hwloc_topology_t *topology) {
    char *text = NULL;
    size_t size = 0;
    *topology = NULL;
    YK_TRY(yk_within(yk_file_read(path, YK_MAX_TOPOLOGY_BYTES, &text, &size), "topology"));
    tidy(text);
    yoke_status status = prepare(0, topology);
    /* hwloc reads past the end of a set that is written as an empty string. */
    const bool plausible = strstr(text, "</topology>") && !strstr(text, "set=\"\"");
    if (!status && !(plausible && child_can_parse(*topology, text) && parse(*topology, text)))
        status = explain_unreadable(path, text);
    free(text);
    return finish(status, topology);
}
