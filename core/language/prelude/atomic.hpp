// Atomic functions on 32 and 64 bits, in global and local memory.
/* Provides: atomic_add atomic_sub atomic_xchg atomic_inc atomic_dec atomic_cmpxchg atomic_min
 * atomic_max atomic_and atomic_or atomic_xor atom_add atom_sub atom_xchg atom_inc atom_dec
 * atom_cmpxchg atom_min atom_max atom_and atom_or atom_xor atomic_add_float atomic_add_double */

namespace yk {

template <class T> struct atomic_type {
    static_assert(sizeof(T) >= 4 && !is_real<T>,
                  "this atomic function is for int and long; write atomic_add_float or "
                  "atomic_add_double to add reals");
    typedef T type;
    typedef either<sizeof(T) == 4, uint, unsigned long long> word;
};
template <class T> using operand = typename atomic_type<T>::type;
template <class T> auto word_at(volatile T *place) {
    return (typename atomic_type<T>::word *)place;
}

#if YK_HOST
#define YK_FETCH(host, gpu) T(__atomic_##host(word_at(place), value, __ATOMIC_SEQ_CST))
#else
#define YK_FETCH(host, gpu) T(atomic##gpu(word_at(place), typename atomic_type<T>::word(value)))
#endif

template <class T> T atomic_cmpxchg(volatile T *place, operand<T> expected, operand<T> value) {
    typename atomic_type<T>::word seen = expected;
#if YK_HOST
    __atomic_compare_exchange_n(word_at(place), &seen, value, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    return T(seen);
#else
    return T(atomicCAS(word_at(place), seen, decltype(seen)(value)));
#endif
}
template <class T> T atom_cmpxchg(volatile T *place, operand<T> expected, operand<T> value) {
    return atomic_cmpxchg(place, expected, value);
}

template <class T, class Change> T atomic_change(volatile T *place, Change change) {
    typedef unsigned_of<sizeof(T)> Bits;
    volatile Bits *word = (volatile Bits *)place;
    Bits seen = *word;
    for (Bits expected = ~seen; seen != expected;) {
        expected = seen;
        seen = atomic_cmpxchg(word, expected, bits_as<Bits>(change(bits_as<T>(expected))));
    }
    return bits_as<T>(seen);
}

// Not every HIP has a minimum and a maximum for long.
#define YK_EXTREME(gpu, symbol)                                                                    \
    if constexpr (YK_HOST || (YK_HIP && is_same<T, long>))                                         \
        return atomic_change(place, [=](T old) { return value symbol old ? value : old; });        \
    else                                                                                           \
        YK_ON_DEVICE(                                                                              \
            typedef either<sizeof(T) == 4, T, either<is_signed<T>, long long, unsigned long long>> \
                Word;                                                                              \
            return T(atomic##gpu((Word *)place, Word(value)));)
#if YK_HOST
#define YK_ON_DEVICE(...) ;
#else
#define YK_ON_DEVICE(...)                                                                          \
    { __VA_ARGS__ }
#endif

#define YK_ATOMIC(name, ...)                                                                       \
    template <class T> T atomic##name(volatile T *place, operand<T> value) {                       \
        __VA_ARGS__                                                                                \
    }                                                                                              \
    template <class T> T atom##name(volatile T *place, operand<T> value) {                         \
        return atomic##name(place, value);                                                         \
    }

YK_ATOMIC(_add, return YK_FETCH(fetch_add, Add);)
YK_ATOMIC(_sub, return atomic_add(place, T(-unsigned_of<sizeof(T)>(value)));)
YK_ATOMIC(_and, return YK_FETCH(fetch_and, And);)
YK_ATOMIC(_or, return YK_FETCH(fetch_or, Or);)
YK_ATOMIC(_xor, return YK_FETCH(fetch_xor, Xor);)
YK_ATOMIC(_min, YK_EXTREME(Min, <))
YK_ATOMIC(_max, YK_EXTREME(Max, >))

template <class T> T exchange_bits(volatile T *place, T value) {
    return YK_FETCH(exchange_n, Exch);
}
template <class T, class Value> T atomic_xchg(volatile T *place, Value value) {
    typedef unsigned_of<sizeof(T)> Bits;
    return bits_as<T>(exchange_bits((volatile Bits *)place, bits_as<Bits>(T(value))));
}
template <class T, class Value> T atom_xchg(volatile T *place, Value value) {
    return atomic_xchg(place, value);
}

#define YK_STEP(name, step)                                                                        \
    template <class T> T name(volatile T *place) {                                                 \
        return atomic_add(place, T(step));                                                         \
    }
YK_STEP(atomic_inc, 1)
YK_STEP(atom_inc, 1)
YK_STEP(atomic_dec, -1)
YK_STEP(atom_dec, -1)

template <class T> T add_real(volatile T *place, T value) {
#if YK_HOST || (defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600)
    return atomic_change(place, [=](T old) { return old + value; });
#else
    return atomicAdd((T *)place, value);
#endif
}
inline float atomic_add_float(volatile float *place, float value) {
    return add_real(place, value);
}
inline double atomic_add_double(volatile double *place, double value) {
    return add_real(place, value);
}

} // namespace yk
