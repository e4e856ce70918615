#include "core/program/locate.h"

#include "core/base/environment.h"
#include "core/program/places.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program(char path[PATH_MAX], const char *folder, const char *relative) {
    return snprintf(path, PATH_MAX, "%s/%s", folder, relative) < PATH_MAX &&
           access(path, X_OK) == 0;
}

static bool cut_last_name(char *path) {
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash;
}

/* A folder far above, such as /tmp, may hold anybody's files. */
static bool is_in_build_tree(char path[PATH_MAX], const char *own, char *folder) {
    struct stat ours;
    struct stat found;
    do {
        if (is_program(path, folder, YK_HELPER_IN_BUILD) && stat(own, &ours) == 0 &&
            lstat(path, &found) == 0 && found.st_uid == ours.st_uid)
            return true;
    } while (cut_last_name(folder));
    return false;
}

static bool is_near(char path[PATH_MAX]) {
    static const char anchor;
    Dl_info symbol;
    struct link_map *object = NULL;
    char own[PATH_MAX];
    char folder[PATH_MAX];
    const bool shared =
        dladdr1(&anchor, &symbol, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    if (!realpath(shared ? object->l_name : "/proc/self/exe", own))
        return false;
    cut_last_name(strcpy(folder, own));
    return (shared && is_program(path, folder, YK_HELPER_FROM_LIBRARIES)) ||
           is_program(path, folder, "yoke-cc") || is_in_build_tree(path, own, folder);
}

void yk_locate_helper(char path[PATH_MAX]) {
    if (yk_env(YK_ENV_CC))
        snprintf(path, PATH_MAX, "%s", yk_env(YK_ENV_CC));
    else if (!is_near(path) && !is_program(path, YK_INSTALLED_PROGRAMS, "yoke-cc"))
        strcpy(path, "yoke-cc");
}
