// The host: one thread runs a whole group, and its work-items take turns as fibres if they wait
// for each other.

#define YK_LOCAL_STORAGE static thread_local
#define YK_FOLDED
#define YK_DIVIDEND / !yk_divide
#define YK_DIVISOR yk::divisor_maker() =

extern "C" float exp10f(float);
extern "C" double exp10(double);

namespace yk {

// An integer division gives some value where the processor would trap. `a / b` is written
// `a / !yk_divide / b`.
template <class A, class B> constexpr auto quotient(A a, B b) {
    typedef decltype(a / b) T;
    if constexpr (width < T >> 1 || is_real<T> || is_same<T, long double>)
        return a / b;
    else if constexpr (is_signed<T>)
        return b == 0 ? T(0) : b == -1 ? T(-unsigned_of<sizeof(T)>(a)) : a / b;
    else
        return b == 0 ? T(0) : a / b;
}
template <class A, class B> constexpr auto modulus(A a, B b) {
    typedef decltype(a % b) T;
    if constexpr (width < T >> 1)
        return a % b;
    else
        return b == 0 || (is_signed<T> && T(b) == T(-1)) ? T(0) : a % b;
}

enum class divide_tag {};
template <class A> struct dividend { A value; };
constexpr divide_tag operator!(divide_tag tag) {
    return tag;
}
template <class A> constexpr dividend<A> operator/(A value, divide_tag) {
    return {value};
}
template <class A, class B> constexpr auto operator/(dividend<A> a, B b) {
    return quotient(a.value, b);
}
template <class A, class B> constexpr auto operator%(dividend<A> a, B b) {
    return modulus(a.value, b);
}

// `a /= b` is written `a /= divisor_maker() = b`. What a zero does depends on the type of `a`, too.
template <class B> struct divisor { B value; };
struct divisor_maker {
    template <class B> constexpr auto operator=(B b) const {
        if constexpr (width < B >> 1 || is_real<B>)
            return +b;
        else
            return divisor<decltype(+b)>{+b};
    }
};
template <class A, class B> auto operator/=(A &&a, divisor<B> b) {
    return a = quotient(+a, b.value);
}
template <class A, class B> auto operator%=(A &&a, divisor<B> b) {
    return a = modulus(+a, b.value);
}

// Nothing takes the address of these, so the compiler keeps them in registers through a loop.
static thread_local range launched;
static thread_local ulong id_x, id_y, id_z;
static thread_local ulong origin[3], group_ids[3];
static thread_local uint sub_group_width;
static thread_local char *sized_local;

struct item {
    static ulong yk_global_id(uint d) {
        return along(d, id_x, id_y, id_z, 0ul);
    }
    static ulong yk_global_size(uint d) {
        return along(d, launched.global[0], launched.global[1], launched.global[2], 1ul);
    }
    static ulong yk_global_offset(uint d) {
        return along(d, launched.offset[0], launched.offset[1], launched.offset[2], 0ul);
    }
    static ulong yk_group_id(uint d) {
        return along(d, group_ids[0], group_ids[1], group_ids[2], 0ul);
    }
    static ulong yk_num_groups(uint d) {
        return along(d, launched.count[0], launched.count[1], launched.count[2], 1ul);
    }
    static uint yk_work_dim() {
        return launched.dimensions;
    }
};
typedef item ambient_item;

inline size_t get_local_id(uint d) {
    return along(d, id_x - origin[0], id_y - origin[1], id_z - origin[2], 0ul);
}
inline size_t get_local_size(uint d) {
    return along(d, launched.group[0], launched.group[1], launched.group[2], 1u);
}

// As in core/language/entry.h.
struct transfer {
    void *context;
    void *data;
};
struct worker {
    char *local_memory;
    char *stacks;
    size_t stack_size;
    void *(*make_fcontext)(void *top, size_t size, void (*start)(transfer));
    transfer (*jump_fcontext)(void *context, void *data);
};

enum { max_group_size = 1024 };
enum class state : uchar { ready, at_sub_group_barrier, at_barrier, done };

// The fibres of the group that this thread runs. The one after the last is the thread itself.
struct team {
    const worker *memory;
    void (*body)(const void *arguments);
    const void *arguments;
    uint size, current;
    void *contexts[max_group_size + 1];
    state states[max_group_size];
    ulong exchanged[max_group_size];

    // Makes those in [first, end) that are in this state ready, and returns the first ready one.
    uint release(uint first, uint end, state waiting) {
        uint ready = size;
        for (uint i = end; i-- > first;) {
            states[i] = states[i] == waiting ? state::ready : states[i];
            ready = states[i] == state::ready ? i : ready;
        }
        return ready;
    }

    // A sub-group runs until all of it is at a barrier or done; then the next one does.
    uint next() {
        const uint first = current & ~(sub_group_width - 1);
        const uint end = first + sub_group_width < size ? first + sub_group_width : size;
        uint i = current + 1;
        for (; i < end; i++) {
            if (states[i] == state::ready)
                return i;
        }
        if (const uint lane = release(first, end, state::at_sub_group_barrier); lane != size)
            return lane;
        for (; i < size; i++) {
            if (states[i] == state::ready)
                return i;
        }
        return release(0, size, state::at_barrier);
    }

    void switch_to(uint other) {
        void **saved = &contexts[current];
        current = other;
        const transfer from = memory->jump_fcontext(contexts[other], saved);
        *static_cast<void **>(from.data) = from.context;
    }
};
static thread_local team *running;

__attribute__((noinline)) static void wait_in(state waiting) {
    team &group = *running;
    const ulong x = id_x, y = id_y, z = id_z;
    group.states[group.current] = waiting;
    if (const uint next = group.next(); next != group.current)
        group.switch_to(next);
    id_x = x, id_y = y, id_z = z;
}

inline void barrier(uint, int = 0) {
    wait_in(state::at_barrier);
}
inline void mem_fence(uint flags) {
    if (flags & global_fence)
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

inline uint get_max_sub_group_size() {
    return sub_group_width;
}
inline void sub_group_barrier(uint, int = 0) {
    wait_in(state::at_sub_group_barrier);
}

// Every lane gives a value, and gets what `read` makes of all those of its sub-group.
template <class Read> auto exchange(ulong value, Read read) {
    running->exchanged[running->current] = value;
    sub_group_barrier(0);
    const auto result = read(running->exchanged + (running->current & ~(sub_group_width - 1)));
    sub_group_barrier(0);
    return result;
}
template <class T> T lane_value(T value, uint lane, uint) {
    return bits_as<T>(exchange(bits_as<unsigned_of<sizeof(T)>>(value), [=](const ulong *values) {
        return unsigned_of<sizeof(T)>(values[lane & (sub_group_width - 1)]);
    }));
}
inline ulong lane_votes(bool vote, uint lanes) {
    return exchange(vote, [=](const ulong *votes) {
        ulong bits = 0;
        for (uint lane = 0; lane < lanes; lane++)
            bits |= votes[lane] << lane;
        return bits;
    });
}

} // namespace yk
