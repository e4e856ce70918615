#include "backends/common/icd_list.h"

#include "core/base/environment.h"
#include "core/base/error.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct listing {
    FILE *out;
    bool has_own;
} listing;

static void add_libraries(listing *list, const char *names) {
    for (size_t length; names && *(names += strspn(names, ":")); names += length) {
        length = strcspn(names, ":");
        if (memmem(names, length, YK_OWN_OPENCL_DRIVER, strlen(YK_OWN_OPENCL_DRIVER)))
            list->has_own = true;
        else
            fprintf(list->out, "%.*s:", (int)length, names);
    }
}

/* The file's first line names a library. As with the loaders, one that is unreadable is skipped. */
static bool add_registration(listing *list, const char *folder, const char *name) {
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    if (fgets(text, sizeof text, file)) {
        text[strcspn(text, "\r\n")] = '\0';
        add_libraries(list, text);
    }
    fclose(file);
    return true;
}

static bool is_registration(const char *name) {
    return fnmatch("*.icd", name, 0) == 0;
}

static bool add_folder(listing *list, const char *folder) {
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (is_registration(entries[i]->d_name))
            add_registration(list, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    return count >= 0;
}

/* To ocl-icd, OCL_ICD_VENDORS is a folder, one registration or one library. */
static void add_registered(listing *list) {
    const char *usual = getenv("OPENCL_VENDOR_PATH");
    const char *vendors = getenv("OCL_ICD_VENDORS");
    usual = usual && *usual ? usual : "/etc/OpenCL/vendors";
    add_libraries(list, getenv("OCL_ICD_FILENAMES"));
    if (add_folder(list, vendors && *vendors ? vendors : usual) || !vendors)
        return;
    if (!is_registration(vendors))
        add_libraries(list, vendors);
    else if (strchr(vendors, '/') || !add_registration(list, usual, vendors))
        add_registration(list, *vendors == '/' ? "" : ".", vendors);
}

yoke_status yk_list_opencl_drivers(char **libraries, bool *through_loader) {
    size_t size = 0;
    *libraries = NULL;
    listing list = {open_memstream(libraries, &size), false};
    if (!list.out)
        return yk_out_of_memory();
    if (yk_env(YK_ENV_OPENCL_DRIVERS))
        add_libraries(&list, yk_env(YK_ENV_OPENCL_DRIVERS));
    else
        add_registered(&list);
    *through_loader = !list.has_own && !yk_env(YK_ENV_OPENCL_DRIVERS);
    return fclose(list.out) || !*libraries ? yk_out_of_memory() : YOKE_SUCCESS;
}
