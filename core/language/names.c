#include "core/language/names.h"

#include "core/base/error.h"

#include <string.h>
#include <xxhash.h>

enum { SUB_GROUP_QUERY = YK_TRAIT_GROUP | YK_TRAIT_SUB_GROUPS };

static const struct {
    uint32_t words, shapes, traits;
    const char *list;
} known[] = {
    {YK_WORD_SCALAR, 0, 0,
     "void bool _Bool char uchar short ushort int uint long ulong float half signed unsigned "
     "size_t ptrdiff_t intptr_t uintptr_t event_t cl_mem_fence_flags"},
    {YK_WORD_SCALAR, 0, YK_TRAIT_FP64, "double"},
    {YK_WORD_QUALIFIER, 0, 0,
     "const __const volatile __volatile restrict static extern inline __inline __inline__ "
     "register typedef global __global private __private"},
    {YK_WORD_QUALIFIER | YK_WORD_FOREIGN, 0, 0, "__restrict __restrict__"},
    {YK_WORD_QUALIFIER | YK_WORD_LOCAL, 0, YK_TRAIT_GROUP, "local __local"},
    {YK_WORD_QUALIFIER | YK_WORD_CONSTANT, 0, 0, "constant __constant"},
    {YK_WORD_STATEMENT, 0, 0,
     "if else for while do switch case default return goto break continue sizeof"},
    {YK_WORD_TAG, 0, 0, "struct union enum"},
    {YK_WORD_KERNEL, 0, 0, "kernel __kernel"},
    {YK_WORD_ATTRIBUTE, 0, 0, "__attribute__ __attribute"},
    {YK_WORD_FOREIGN, 0, 0,
     "alignas alignof and and_eq asm bitand bitor catch char8_t char16_t char32_t class co_await "
     "co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete "
     "dynamic_cast explicit export friend mutable namespace new noexcept not not_eq "
     "nullptr operator or or_eq protected public reinterpret_cast requires static_assert "
     "static_cast template this thread_local throw try typeid typename using virtual wchar_t xor "
     "xor_eq yk __cplusplus __CUDACC__ __CUDACC_RTC__ __CUDA_ARCH__ __NVCC__ "
     "__HIP__ __HIPCC__ __HIPCC_RTC__ __HIP_DEVICE_COMPILE__ __HIP_PLATFORM_AMD__ __GNUC__ "
     "__clang__ __global__ __device__ __shared__ __launch_bounds__"},
    {YK_WORD_ASSIGNMENT, 0, 0, "= += -= *= /= %= &= |= ^= <<= >>= ++ --"},
    {YK_WORD_TEST, 0, 0, "< > <= >= == != && || !"},
    {YK_WORD_BUILT_IN, YK_SHAPE_NOTE, YK_TRAIT_GROUP,
     "reqd_work_group_size intel_reqd_sub_group_size"},
    {YK_WORD_BUILT_IN, 0, YK_TRAIT_RANGE, "get_global_id get_work_dim"},
    {YK_WORD_BUILT_IN, 0, YK_TRAIT_RANGE | YK_TRAIT_SIZE, "get_global_size get_global_offset"},
    {YK_WORD_BUILT_IN, 0, YK_TRAIT_GROUP | YK_TRAIT_RANGE, "get_group_id get_num_groups"},
    {YK_WORD_BUILT_IN, 0, YK_TRAIT_GROUP,
     "get_local_id get_local_size async_work_group_copy async_work_group_strided_copy"},
    {YK_WORD_BUILT_IN, 0, YK_TRAIT_GROUP | YK_TRAIT_WAITS,
     "barrier work_group_barrier wait_group_events"},
    {YK_WORD_BUILT_IN, 0, SUB_GROUP_QUERY,
     "get_sub_group_size get_max_sub_group_size get_num_sub_groups get_enqueued_num_sub_groups "
     "get_sub_group_id get_sub_group_local_id"},
    {YK_WORD_BUILT_IN, 0, SUB_GROUP_QUERY | YK_TRAIT_WAITS,
     "sub_group_barrier sub_group_all sub_group_any sub_group_broadcast sub_group_ballot "
     "sub_group_reduce_add sub_group_reduce_min sub_group_reduce_max "
     "sub_group_scan_inclusive_add sub_group_scan_inclusive_min sub_group_scan_inclusive_max "
     "sub_group_scan_exclusive_add sub_group_scan_exclusive_min sub_group_scan_exclusive_max "
     "sub_group_shuffle sub_group_shuffle_xor sub_group_shuffle_up sub_group_shuffle_down"},
    {YK_WORD_BUILT_IN, 0, YK_TRAIT_IMAGES,
     "image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image3d_t sampler_t"},
};

static size_t bucket_of(const char *text, size_t size) {
    return XXH3_64bits(text, size) % YK_NAME_BUCKETS;
}

yk_name *yk_name_find(const yk_names *names, const char *text, size_t size) {
    yk_name *name = names->buckets[bucket_of(text, size)];
    while (name && (name->size != size || memcmp(name->text, text, size) != 0))
        name = name->chain;
    return name;
}

yk_name *yk_name_add(yk_names *names, yk_arena *arena, const char *text, size_t size) {
    yk_name *name = yk_name_find(names, text, size);
    if (name)
        return name;
    name = yk_arena_take(arena, sizeof *name + size + 1);
    if (!name)
        return NULL;
    memcpy(name->text, text, size);
    name->size = (uint32_t)size;
    yk_name **bucket = &names->buckets[bucket_of(text, size)];
    name->chain = *bucket;
    *bucket = name;
    name->older = names->newest;
    names->newest = name;
    return name;
}

static void add_vector_types(yk_names *names, yk_arena *arena) {
    static const char *const elements[] = {"char", "uchar", "short", "ushort", "int",
                                           "uint", "long",  "ulong", "float",  "double"};
    static const int widths[] = {2, 3, 4, 8, 16};
    for (size_t e = 0; e < YK_COUNT(elements); e++) {
        for (size_t w = 0; w < YK_COUNT(widths); w++) {
            const char *text = yk_arena_print(arena, "%s%d", elements[e], widths[w]);
            yk_name *name = yk_name_add(names, arena, text, strlen(text));
            if (!name)
                return;
            name->words = YK_WORD_BUILT_IN;
            name->shapes = YK_SHAPE_VECTOR | YK_SHAPE_KNOWN;
            name->traits = strcmp(elements[e], "double") == 0 ? YK_TRAIT_FP64 : 0;
        }
    }
}

void yk_names_start(yk_names *names, yk_arena *arena) {
    for (size_t i = 0; i < YK_COUNT(known); i++) {
        for (const char *word = known[i].list; *word; word += strspn(word, " ")) {
            const size_t size = strcspn(word, " ");
            yk_name *name = yk_name_add(names, arena, word, size);
            if (!name)
                return;
            name->words = known[i].words;
            name->shapes = known[i].shapes | YK_SHAPE_KNOWN;
            name->traits = known[i].traits;
            word += size;
        }
    }
    add_vector_types(names, arena);
}
