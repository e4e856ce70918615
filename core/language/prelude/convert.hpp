// The convert_ and as_ families. core/language/prelude.c writes a macro for each member in use.

namespace yk {

enum { default_rounding, to_nearest, to_zero, upwards, downwards };

template <class To, class From> To reinterpret(From from) {
    if constexpr (width < From >> 1) {
        typedef vec<element<From>, width<From>> Whole;
        static_assert(sizeof(To) == sizeof(Whole), "as_type needs a value of the same size");
        return bits_as<To>(Whole(from));
    } else {
        static_assert(sizeof(To) == sizeof(element<From>),
                      "as_type needs a value of the same size");
        return bits_as<To>(element<From>(from));
    }
}

template <int Rounding, class T> T rounded(T x) {
    if constexpr (Rounding == to_nearest)
        return sizeof(T) == 4 ? YK_C(rintf)(x) : T(YK_C(rint)(double(x)));
    else if constexpr (Rounding == upwards)
        return sizeof(T) == 4 ? YK_C(ceilf)(x) : T(YK_C(ceil)(double(x)));
    else if constexpr (Rounding == downwards)
        return sizeof(T) == 4 ? YK_C(floorf)(x) : T(YK_C(floor)(double(x)));
    else
        return x;
}

template <class To, class From> To saturated(From x) {
    if constexpr (is_real<From>)
        return x != x                   ? 0
               : x <= From(lowest<To>)  ? lowest<To>
               : x >= From(highest<To>) ? highest<To>
                                        : To(x);
    else if (x < 0)
        return long(x) < long(lowest<To>) ? lowest<To> : To(x);
    else
        return ulong(x) > ulong(highest<To>) ? highest<To> : To(x);
}

// Rounds to nearest, and then steps back if that went the wrong way.
template <class To, int Rounding, class From> To directed(From x) {
    const To nearest = To(x);
    bool above = false;
    if constexpr (!is_real<From>)
        above = double(nearest) >= 2 * double(highest<From> / 2 + 1);
    const bool below = !above && From(nearest) < x;
    above = above || From(nearest) > x;
    const bool up = Rounding == upwards || (Rounding == to_zero && x < 0);
    if (up ? !below : !above)
        return nearest;
    const bool negative = bits_as<signed_of<sizeof(To)>>(nearest) < 0;
    return bits_as<To>(bits_as<unsigned_of<sizeof(To)>>(nearest) + (up == negative ? -1 : 1));
}

template <class To, bool Saturate, int Rounding> struct conversion {
    template <class From> static To at(From x) {
        if constexpr (is_real<To> && Rounding > to_nearest &&
                      (!is_real<From> || sizeof(From) > sizeof(To)))
            return directed<To, Rounding>(x);
        else if constexpr (is_real<To>)
            return To(x);
        else if constexpr (is_real<From>)
            return Saturate ? saturated<To>(rounded<Rounding>(x)) : To(rounded<Rounding>(x));
        else
            return Saturate ? saturated<To>(x) : To(x);
    }
};

template <class To, int N, bool Saturate, int Rounding, class From> auto convert(From from) {
    static_assert(width<From> == N, "convert_type needs a value with as many lanes");
    return map<conversion<To, Saturate, Rounding>, element<From>>(from);
}

} // namespace yk
