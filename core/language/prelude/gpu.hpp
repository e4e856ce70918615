// CUDA and HIP.

#define YK_LOCAL_STORAGE __shared__
#define YK_FOLDED constexpr
#define YK_DIVIDEND
#define YK_DIVISOR

namespace yk {

template <class A, class B> constexpr auto quotient(A a, B b) {
    return a / b;
}
template <class A, class B> constexpr auto modulus(A a, B b) {
    return a % b;
}

// These fit in 32 bits, because a launch is cut into pieces that do.
inline uint piece_index(uint d) {
    return d == 0   ? blockIdx.x * blockDim.x + threadIdx.x
           : d == 1 ? blockIdx.y * blockDim.y + threadIdx.y
                    : blockIdx.z * blockDim.z + threadIdx.z;
}

// The range is in a kernel's hidden parameter, which the token pass hands on to helpers. For those
// that macros make or call by name, the entry copies it to shared memory instead.
static __shared__ range published;

template <class Self> struct item_queries {
    const range &all() const {
        return static_cast<const Self *>(this)->launched();
    }
    ulong yk_global_id(uint d) const {
        return d < 3 ? along(d, all().first, 0ul) + piece_index(d) : 0;
    }
    ulong yk_global_size(uint d) const {
        return along(d, all().global, 1ul);
    }
    ulong yk_global_offset(uint d) const {
        return along(d, all().offset, 0ul);
    }
    ulong yk_group_id(uint d) const {
        return along(d, all().group, 0u) + along<uint>(d, blockIdx.x, blockIdx.y, blockIdx.z, 0);
    }
    ulong yk_num_groups(uint d) const {
        return along(d, all().count, 1ul);
    }
    uint yk_work_dim() const {
        return all().dimensions;
    }
};

struct item : item_queries<item> {
    range copy;
    const range &launched() const {
        return copy;
    }
};

struct ambient_item : item_queries<ambient_item> {
    const range &launched() const {
        return published;
    }
    operator item() const {
        return {{}, published};
    }
};

inline size_t get_local_id(uint d) {
    return along<uint>(d, threadIdx.x, threadIdx.y, threadIdx.z, 0);
}
inline size_t get_local_size(uint d) {
    return along<uint>(d, blockDim.x, blockDim.y, blockDim.z, 1);
}

inline void barrier(uint, int = 0) {
    __syncthreads();
}
inline void mem_fence(uint flags) {
    if (flags & global_fence)
        __threadfence();
    else
        __threadfence_block();
}

constexpr uint get_max_sub_group_size() {
    return YK_SUB_GROUP_SIZE;
}

} // namespace yk
