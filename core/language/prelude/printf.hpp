// printf. The token pass has made a vector's conversion one for each lane.
/* Provides: printf */

#if YK_HOST
extern "C" struct yk_file *stdout;
extern "C" int fflush(yk_file *);
#endif

namespace yk {

// Moves the arguments from the front to the back, a lane at a time, until `Left` have moved.
template <int Left, int Lane> struct printer {
    template <class A, class... Rest>
    static void print(const YK_TEXT_CHAR *format, A first, Rest... rest) {
        if constexpr (Lane + 1 < width<A>)
            printer<Left, Lane + 1>::print(format, first, rest..., lane(first, Lane));
        else
            printer<Left - 1, 0>::print(format, rest..., lane(first, Lane));
    }
};
template <> struct printer<0, 0> {
    template <class... A> static void print(const YK_TEXT_CHAR *format, A... all) {
        static_assert(sizeof...(A) <= 32, "printf takes at most 32 values; call it twice");
        YK_C(printf)(format, all...);
    }
};

template <class... A> int printf(const YK_TEXT_CHAR *format, A... all) {
    printer<sizeof...(A), 0>::print(format, all...);
#if YK_HOST
    fflush(stdout);
#endif
    return 0;
}

} // namespace yk
