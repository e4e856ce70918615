#include "core/program/store.h"

#include "core/base/array.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

/* A use is noted this seldom, so that thousands of ranks do not all write to one inode. */
enum { NOTE_USE_SECONDS = 3600, ABANDONED_SECONDS = 3600, NAME_SIZE = 64 };

/* A cache with more than FEW_FILES in a folder is trimmed about TRIMS_PER_LIMIT times while it is
 * filled once. So a write costs as much in a large cache as in a small one, on average. */
enum { FEW_FILES = 64, TRIMS_PER_LIMIT = 64 };

const char *const yk_section_names[YK_SECTION_COUNT] = {"kernels", "timings"};

static char *join(const char *first, const char *second) {
    char *path = NULL;
    return asprintf(&path, "%s/%s", first, second) < 0 ? NULL : path;
}

static yoke_status find_directory(const char *given, char **directory) {
    const char *xdg = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    if (given && *given == '/') {
        *directory = strdup(given);
    } else if (given) {
        /* The application may change its folder later. */
        char here[PATH_MAX];
        *directory = join(getcwd(here, sizeof here) ? here : ".", given);
    } else if (xdg && *xdg == '/') {
        *directory = join(xdg, "yoke");
    } else if (home && *home == '/') {
        *directory = join(home, ".cache/yoke");
    } else {
        return YOKE_SUCCESS;
    }
    return *directory ? YOKE_SUCCESS : yk_out_of_memory();
}

yoke_status yk_store_open(const char *directory, yk_store *store) {
    *store = (yk_store){.limit = YK_DEFAULT_CACHE_LIMIT};
    YK_TRY(yk_env_size(YK_ENV_CACHE_LIMIT, &store->limit));
    YK_TRY(yk_env_flag(YK_ENV_CACHE_TRUSTED, &store->trusted));
    return find_directory(directory && *directory ? directory : yk_env(YK_ENV_CACHE_DIR),
                          &store->directory);
}

void yk_store_close(yk_store *store) {
    free(store->directory);
    store->directory = NULL;
}

static yoke_status fail_on(const char *verb, const char *path) {
    if (errno == ENOMEM)
        return yk_out_of_memory();
    return yoke_fail(errno == ENOENT ? YOKE_ERROR_NOT_FOUND : YOKE_ERROR_FILE, "cannot %s %s: %s",
                     verb, path, strerror(errno));
}

/* A section's folder, held open so that the one that was checked is the one that is read. */
typedef struct folder {
    char *path;
    int descriptor;
    mode_t open_to; /* The write bits of those who can reach its files. */
} folder;

static void folder_close(folder *place) {
    if (place->descriptor >= 0)
        close(place->descriptor);
    free(place->path);
}

static yoke_status check_trust(const yk_store *store, const struct stat *about, mode_t writers,
                               const char *path, const char *name) {
    const bool foreign = about->st_uid != geteuid() && about->st_uid != 0;
    if (store->trusted || !(foreign || (about->st_mode & writers)))
        return YOKE_SUCCESS;
    return yoke_fail(
        YOKE_ERROR_STATE, "%s/%s is not used, because %s; %s, or set YOKE_CACHE_TRUSTED=1", path,
        name, foreign ? "it belongs to another user" : "other users can write to it",
        foreign ? "set YOKE_CACHE_DIR to a folder of your own" : "run chmod go-w on it");
}

/* Its failure shows when the folder is opened. */
static void make_folders(char *path, mode_t mode) {
    if (mkdir(path, mode) == 0 || errno != ENOENT)
        return;
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, ACCESSPERMS);
        *slash = '/';
    }
    mkdir(path, mode);
}

static yoke_status folder_open(const yk_store *store, yk_section section, bool create,
                               folder *place) {
    *place = (folder){.descriptor = -1};
    if (!store->directory)
        return yoke_fail(YOKE_ERROR_NOT_FOUND, "there is no cache folder: set YOKE_CACHE_DIR");
    place->path = join(store->directory, yk_section_names[section]);
    if (!place->path)
        return yk_out_of_memory();
    if (create)
        make_folders(place->path, store->trusted ? ACCESSPERMS : S_IRWXU);
    struct stat about;
    place->descriptor = open(place->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (place->descriptor < 0 || fstat(place->descriptor, &about) != 0)
        return fail_on(create ? "create" : "open", place->path);
    place->open_to = (about.st_mode & S_IXGRP ? S_IWGRP : 0U) |
                     (about.st_mode & S_IXOTH ? S_IWGRP | S_IWOTH : 0U);
    return check_trust(store, &about, S_IWGRP | S_IWOTH, place->path, "");
}

yoke_status yk_store_check(const yk_store *store, yk_section section) {
    folder place;
    const yoke_status status = folder_open(store, section, false, &place);
    folder_close(&place);
    return status == YOKE_ERROR_NOT_FOUND ? YOKE_SUCCESS : status;
}

static void name_file(yk_section section, yk_key key, char name[NAME_SIZE]) {
    char digits[YK_KEY_TEXT_SIZE];
    yk_key_print(key, digits);
    snprintf(name, NAME_SIZE, "%s.%s", digits, yk_section_names[section]);
}

static yoke_status read_file(const yk_store *store, const folder *place, const char *name, int file,
                             char **bytes, size_t *size) {
    struct stat about;
    if (file < 0 || fstat(file, &about) != 0)
        return fail_on("read an entry of", place->path);
    YK_TRY(check_trust(store, &about, place->open_to, place->path, name));
    if (!S_ISREG(about.st_mode) || (uint64_t)about.st_size > 2 * (uint64_t)YOKE_MAX_BINARY_SIZE)
        return yoke_fail(YOKE_ERROR_FORMAT, "%s/%s is no cache entry", place->path, name);
    *bytes = malloc((size_t)about.st_size + 1);
    if (!*bytes)
        return yk_out_of_memory();
    for (ssize_t got = 1; got > 0 && *size < (size_t)about.st_size; *size += (size_t)got) {
        got = TEMP_FAILURE_RETRY(read(file, *bytes + *size, (size_t)about.st_size - *size));
        if (got < 0)
            return fail_on("read an entry of", place->path);
    }
    if (time(NULL) - about.st_mtime > NOTE_USE_SECONDS)
        futimens(file, NULL);
    return YOKE_SUCCESS;
}

yoke_status yk_store_read(const yk_store *store, yk_section section, const yk_record_kind *kind,
                          yk_key key, char **bytes, yk_record *record) {
    *bytes = NULL;
    size_t size = 0;
    char name[NAME_SIZE];
    name_file(section, key, name);
    folder place;
    yoke_status status = folder_open(store, section, false, &place);
    if (!status) {
        const int file = openat(place.descriptor, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        status = read_file(store, &place, name, file, bytes, &size);
        if (file >= 0)
            close(file);
    }
    folder_close(&place);
    YK_TRY(status);
    YK_TRY(yk_record_open(kind, *bytes, size, record));
    if (!yk_key_equal(record->key, key))
        return yoke_fail(YOKE_ERROR_FORMAT, "%s holds the entry of another key", name);
    return YOKE_SUCCESS;
}

static yoke_status publish(const yk_store *store, const folder *place, const char *name,
                           const void *bytes, size_t size) {
    char *path = join(place->path, name);
    if (!path)
        return yk_out_of_memory();
    const yoke_status status = yk_file_publish(path, bytes, size);
    /* Under a umask of 002 the file would otherwise not be trusted when it is read. */
    struct stat about;
    if (!status && !store->trusted && fstatat(place->descriptor, name, &about, 0) == 0 &&
        (about.st_mode & place->open_to))
        fchmodat(place->descriptor, name, about.st_mode & ACCESSPERMS & ~place->open_to, 0);
    free(path);
    return status;
}

/* Only files with such names are ever removed: the folder may be one that holds other things. */
static bool is_ours(const char *name, yk_section section, bool *partial) {
    const char *suffix = yk_section_names[section];
    const size_t digits = strspn(name, "0123456789abcdef");
    if (digits != YK_KEY_TEXT_SIZE - 1 || name[digits] != '.' ||
        strncmp(name + digits + 1, suffix, strlen(suffix)) != 0)
        return false;
    const char *last = strrchr(name, '.');
    *partial = strcmp(last, ".partial") == 0;
    return *partial || name[digits + 1 + strlen(suffix)] == '\0';
}

static yoke_status survey_folder(DIR *list, const char *path, yk_section section,
                                 yk_survey *survey) {
    for (const struct dirent *item = readdir(list); item; item = readdir(list)) {
        bool partial = false;
        struct stat about;
        if (!is_ours(item->d_name, section, &partial) ||
            fstatat(dirfd(list), item->d_name, &about, AT_SYMLINK_NOFOLLOW) != 0 ||
            S_ISDIR(about.st_mode))
            continue;
        YK_TRY(YK_RESERVE(survey->files, survey->capacity, survey->count + 1));
        char *file = join(path, item->d_name);
        if (!file)
            return yk_out_of_memory();
        survey->files[survey->count++] = (yk_stored_file){
            file,         section, yk_key_parse(item->d_name), partial, (uint64_t)about.st_size,
            about.st_mtim};
    }
    return YOKE_SUCCESS;
}

static yoke_status survey_section(const yk_store *store, yk_section section, yk_survey *survey) {
    char *path = join(store->directory, yk_section_names[section]);
    if (!path)
        return yk_out_of_memory();
    DIR *list = opendir(path);
    const yoke_status status =
        list ? survey_folder(list, path, section, survey) : fail_on("list", path);
    if (list)
        closedir(list);
    free(path);
    return status == YOKE_ERROR_NOT_FOUND ? YOKE_SUCCESS : status;
}

static int compare_use(const void *first, const void *second) {
    const struct timespec a = ((const yk_stored_file *)first)->used;
    const struct timespec b = ((const yk_stored_file *)second)->used;
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

yoke_status yk_store_survey(const yk_store *store, yk_survey *survey) {
    *survey = (yk_survey){0};
    for (yk_section section = 0; store->directory && section < YK_SECTION_COUNT; section++)
        YK_TRY(survey_section(store, section, survey));
    if (survey->count)
        qsort(survey->files, survey->count, sizeof *survey->files, compare_use);
    return YOKE_SUCCESS;
}

void yk_survey_clear(yk_survey *survey) {
    for (size_t i = 0; i < survey->count; i++)
        free(survey->files[i].path);
    free(survey->files);
    *survey = (yk_survey){0};
}

yoke_status yk_store_trim(const yk_store *store) {
    yk_survey survey;
    yoke_status status = yk_store_survey(store, &survey);
    const time_t now = time(NULL);
    uint64_t kept = 0;
    for (size_t i = status ? 0 : survey.count; i-- > 0;) {
        const yk_stored_file *file = &survey.files[i];
        kept += file->partial ? 0 : file->size;
        const bool goes =
            file->partial ? now - file->used.tv_sec > ABANDONED_SECONDS : kept > store->limit;
        if (goes && unlink(file->path) != 0 && errno != ENOENT)
            status = fail_on("remove", file->path);
    }
    yk_survey_clear(&survey);
    return status;
}

static bool has_many_files(const yk_store *store, yk_section section) {
    char *path = join(store->directory, yk_section_names[section]);
    DIR *list = path ? opendir(path) : NULL;
    size_t count = 0;
    while (list && count <= FEW_FILES && readdir(list))
        count++;
    if (list)
        closedir(list);
    free(path);
    return count > FEW_FILES;
}

/* By chance, in proportion to the bytes added: that needs no count that processes would share. */
static bool is_trim_due(const yk_store *store, size_t added) {
    const uint64_t now = yk_now_ns();
    const uint64_t chance = XXH3_64bits_withSeed(&now, sizeof now, (uint64_t)getpid());
    return chance % (store->limit / TRIMS_PER_LIMIT + 1) < added ||
           !(has_many_files(store, YK_SECTION_KERNELS) ||
             has_many_files(store, YK_SECTION_TIMINGS));
}

yoke_status yk_store_write(const yk_store *store, yk_section section, yk_key key, const void *bytes,
                           size_t size) {
    if (size > store->limit)
        return yoke_fail(YOKE_ERROR_LIMIT,
                         "an entry of %zu bytes is above YOKE_CACHE_LIMIT, which is %llu", size,
                         (unsigned long long)store->limit);
    char name[NAME_SIZE];
    name_file(section, key, name);
    folder place;
    yoke_status status = folder_open(store, section, true, &place);
    if (!status)
        status = publish(store, &place, name, bytes, size);
    folder_close(&place);
    if (!status && is_trim_due(store, size))
        yk_store_trim(store);
    return status;
}
