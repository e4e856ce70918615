// The entry of a kernel on the host.

#define YK_BODY static inline __attribute__((__always_inline__, __flatten__))
#define YK_EXPORTED __attribute__((__visibility__("default")))
#define YK_ENTRY(entry, Kernel, body)                                                              \
    extern "C" YK_EXPORTED void entry(const void *yk_given, const yk::worker *yk_worker,           \
                                      yk::size_t yk_begin, yk::size_t yk_end) {                    \
        yk::runner<Kernel, body>::enter(yk_given, *yk_worker, yk_begin, yk_end);                   \
    }

namespace yk {

static void start_fibre(transfer from) {
    *static_cast<void **>(from.data) = from.context;
    const uint row = running->current / launched.group[0];
    id_x = origin[0] + running->current % launched.group[0];
    id_y = origin[1] + row % launched.group[1];
    id_z = origin[2] + row / launched.group[1];
    running->body(running->arguments);
    wait_in(state::done);
}

__attribute__((noinline)) static void run_fibres(const worker &memory, void (*body)(const void *),
                                                 const void *arguments) {
    team group;
    group.memory = &memory;
    group.body = body;
    group.arguments = arguments;
    group.current = group.size = launched.group[0] * launched.group[1] * launched.group[2];
    for (uint i = 0; i < group.size; i++) {
        // Stacks that all started at one place in a page would share a few sets of the cache.
        const size_t size = memory.stack_size - i % 16 * 256;
        group.contexts[i] =
            memory.make_fcontext(memory.stacks + i * memory.stack_size + size, size, start_fibre);
        group.states[i] = state::ready;
    }
    running = &group;
    group.switch_to(0);
}

static void start_group(size_t index) {
    const size_t row = index / launched.count[0];
    group_ids[0] = index % launched.count[0];
    group_ids[1] = row % launched.count[1];
    group_ids[2] = row / launched.count[1];
    origin[0] = launched.first[0] + group_ids[0] * launched.group[0];
    origin[1] = launched.first[1] + group_ids[1] * launched.group[1];
    origin[2] = launched.first[2] + group_ids[2] * launched.group[2];
}

template <class Kernel, auto Body> struct runner {
    typedef typename Kernel::yk_block block;
    struct arguments {
        block given;
        char *local_memory;
    };

    __attribute__((noinline)) static void run_item(const void *all) {
        const arguments &these = *static_cast<const arguments *>(all);
        these.given.template yk_call<Kernel, Body>({}, these.local_memory);
    }

    // Kernels keep their index in an int, and a loop only vectorises if that cannot wrap around.
    __attribute__((noinline, flatten)) static void run_narrow(const arguments &all, int x,
                                                              int end) {
        const arguments these = all;
        // The masks change nothing, but tell the compiler that a uint does not wrap either.
        for (x &= __INT_MAX__, end &= __INT_MAX__; x < end; x++) {
            id_x = x;
            these.given.template yk_call<Kernel, Body>({}, these.local_memory);
        }
    }

    static void run_row(const arguments &all, ulong x, ulong count) {
        if (x + count <= __INT_MAX__ && x <= __INT_MAX__)
            return run_narrow(all, int(x), int(x + count));
        for (ulong i = 0; i < count; i++) {
            id_x = x + i;
            run_item(&all);
        }
    }

    static void run_indices(const arguments &all, size_t begin, size_t end) {
        const range &whole = all.given;
        size_t x = begin % whole.count[0];
        size_t y = begin / whole.count[0] % whole.count[1];
        size_t z = begin / whole.count[0] / whole.count[1];
        for (size_t left = end - begin; left; x = 0) {
            const size_t count = left < whole.count[0] - x ? left : whole.count[0] - x;
            id_y = whole.first[1] + y;
            id_z = whole.first[2] + z;
            run_row(all, whole.first[0] + x, count);
            left -= count;
            y = y + 1 < whole.count[1] ? y + 1 : (z++, 0);
        }
    }

    static void run_group(const arguments &all, const worker &memory) {
        if constexpr ((Kernel::yk_facts.traits & waits) != 0) {
            run_fibres(memory, run_item, &all);
        } else {
            for (uint z = 0; z < launched.group[2]; z++) {
                for (uint y = 0; y < launched.group[1]; y++) {
                    id_y = origin[1] + y;
                    id_z = origin[2] + z;
                    run_row(all, origin[0], launched.group[0]);
                }
            }
        }
    }

    static void enter(const void *given, const worker &memory, size_t begin, size_t end) {
        constexpr uint required = Kernel::yk_facts.required.sub_group_size;
        arguments all;
        __builtin_memcpy(&all.given, given, block::yk_size());
        all.local_memory = sized_local = memory.local_memory;
        launched = all.given;
        sub_group_width = required ? required : YK_SUB_GROUP_SIZE;
        if constexpr ((Kernel::yk_facts.traits & observes_group) != 0) {
            for (size_t index = begin; index < end; index++) {
                start_group(index);
                run_group(all, memory);
            }
        } else {
            run_indices(all, begin, end);
        }
    }
};

} // namespace yk
