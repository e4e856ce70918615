// A kernel's header is written YK_KERNEL(traits, name, yk::item yk_self, parameters...). That
// declares the entry, and the signature that core/language/reflect.c reads from the image.

#define YK_UNWRAP(...) __VA_ARGS__
#define YK_PROTOTYPE(traits, name, ...) YK_EXPANDED_PROTOTYPE(name, __VA_ARGS__)
#define YK_EXPANDED_PROTOTYPE(name, ...) YK_NEXT_PLACE YK_BODY void yk_body_##name(__VA_ARGS__)
#define YK_KERNEL(traits, name, ...) YK_EXPANDED_KERNEL(traits, name, __VA_ARGS__)
#define YK_EXPANDED_KERNEL(traits, name, ...)                                                      \
    YK_BODY void yk_body_##name(__VA_ARGS__);                                                      \
    struct yk_facts_##name {                                                                       \
        static constexpr yk::facts yk_facts = yk::facts_of(traits, YK_NOTED, #__VA_ARGS__);        \
        typedef yk::block<decltype(yk_body_##name)> yk_block;                                      \
    };                                                                                             \
    extern "C" YK_EXPORTED const auto yk_signature_##name =                                        \
        yk_facts_##name::yk_block::yk_describe<yk_facts_##name>(#__VA_ARGS__);                     \
    YK_ENTRY(yk_entry_##name, yk_facts_##name, yk_body_##name)                                     \
    YK_NEXT_PLACE YK_BODY void yk_body_##name(__VA_ARGS__)

// Unless the source has attributes, and so notes.hpp.
#define YK_NOTED yk::note()
#define YK_NEXT_PLACE

#define YK_NO_POINTER(name)                                                                        \
    static_assert(!yk::is_pointer<decltype(name)>,                                                 \
                  "a macro's argument makes this a pointer; write the * in the macro's body")

namespace yk {

// As in core/language/names.h.
enum : uint { observes_group = 1, waits = 2, helpers_read_range = 8 };

enum { max_parameters = 256, max_block_size = 8192 };

struct note {
    uint group[3], sub_group_size;
};

struct facts {
    uint traits;
    note required;
    ulong locals[max_parameters / 64 + 1];

    constexpr bool is_local(int parameter) const {
        return locals[parameter / 64] >> parameter % 64 & 1;
    }
};

// C++ has no address spaces, so `local` leaves the mark __attribute__(()) in the list's text.
constexpr facts facts_of(uint traits, note required, const YK_TEXT_CHAR *text) {
    facts all = {traits, required, {}};
    for (int parameter = -1, depth = 0; *text && parameter < max_parameters; text++) {
        if (text[0] == '(' && text[1] == '(' && text[2] == ')')
            all.locals[parameter / 64] |= 1ul << parameter % 64;
        depth += (*text == '(') - (*text == ')');
        parameter += *text == ',' && !depth;
    }
    return all;
}

struct stored_parameter {
    uint kind, type, size, alignment, read_only;
};
template <int Count, int TextSize> struct stored_signature {
    uint traits;
    note required;
    uint count;
    stored_parameter parameters[Count + 1];
    YK_TEXT_CHAR text[TextSize];
};

// The numbers are those of yk_parameter_kind and yoke_type.
constexpr uint type_at(const void *) {
    return 0;
}
#define YK_TYPE(T, number)                                                                         \
    constexpr uint type_at(const T *) {                                                            \
        return number;                                                                             \
    }
YK_TYPE(char, 1)
YK_TYPE(uchar, 2)
YK_TYPE(short, 3)
YK_TYPE(ushort, 4)
YK_TYPE(int, 5)
YK_TYPE(uint, 6)
YK_TYPE(long, 7)
YK_TYPE(ulong, 8)
YK_TYPE(float, 9)
YK_TYPE(double, 10)

template <class T> inline constexpr bool points_to_const = false;
template <class T> inline constexpr bool points_to_const<const T *> = true;

template <class T> constexpr stored_parameter parameter_at(const T *type, bool is_local) {
    if (is_pointer<T>)
        return {is_local ? 2u : 1u, 0, 0, 0, points_to_const<T>};
    return {0, type_at(type), sizeof(T), alignof(T), 0};
}

template <int... I> struct indices {};
template <class, bool Odd> struct doubled;
template <int... I, bool Odd> struct doubled<indices<I...>, Odd> {
    typedef either<Odd, indices<I..., int(sizeof...(I) + I)..., 2 * sizeof...(I)>,
                   indices<I..., int(sizeof...(I) + I)...>>
        type;
};
template <int N> struct count_to : doubled<typename count_to<N / 2>::type, N % 2> {};
template <> struct count_to<0> { typedef indices<> type; };

template <class T, int> struct slot { T value; };

// A sized local argument arrives as its offset.
template <bool Local, class T, int I> T argument(const slot<T, I> &given, char *local_memory) {
    if constexpr (Local && is_pointer<T>)
        return (T)(local_memory + uint((ulong)given.value));
    else
        return given.value;
}

template <class Function> struct counted;
template <class... P> struct counted<void(item, P...)> : count_to<sizeof...(P)> {};

// The entry's one parameter.
template <class Function, class = typename counted<Function>::type> struct block;
template <class... P, int... I>
struct block<void(item, P...), indices<I...>> : range, slot<P, I>... {
    static_assert(sizeof...(P) <= max_parameters, "a kernel has at most 256 parameters");

    static constexpr size_t yk_size() {
        size_t size = sizeof(range);
        ((size = (size + alignof(P) - 1) / alignof(P) * alignof(P) + sizeof(P)), ...);
        return size;
    }

    template <class Kernel, int Size>
    static constexpr auto yk_describe(const YK_TEXT_CHAR (&text)[Size]) {
        static_assert(yk_size() <= max_block_size, "the kernel's parameters exceed 8 KiB");
        constexpr facts all = Kernel::yk_facts;
        stored_signature<sizeof...(P), Size> stored = {
            all.traits,
            all.required,
            sizeof...(P),
            {parameter_at((const P *)nullptr, all.is_local(I))...},
            {}};
        for (int i = 0; i < Size; i++)
            stored.text[i] = text[i];
        return stored;
    }

    template <class Kernel, void Body(item, P...)>
    __attribute__((always_inline)) void yk_call(item self, char *local_memory) const {
        Body(self, argument<Kernel::yk_facts.is_local(I), P, I>(*this, local_memory)...);
    }
};

} // namespace yk
