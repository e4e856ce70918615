// What `void *` becomes: as in C, it converts to and from every pointer.

namespace yk {

struct any_pointer {
    char *yk_address;

    any_pointer() = default;
    template <class T> any_pointer(T *pointer) : yk_address((char *)pointer) {
    }
    constexpr any_pointer(decltype(nullptr)) : yk_address() {
    }
    template <class T, when<!is_pointer<T> && !__is_class(T)> = 0>
    any_pointer(T number) : yk_address((char *)ulong(number)) {
    }

    template <class T> operator T *() const {
        return (T *)yk_address;
    }
    explicit operator bool() const {
        return yk_address;
    }
    explicit operator ulong() const {
        return ulong(yk_address);
    }
    explicit operator long() const {
        return long(yk_address);
    }

    template <class T> bool operator==(T other) const {
        return yk_address == any_pointer(other).yk_address;
    }
    template <class T> bool operator!=(T other) const {
        return yk_address != any_pointer(other).yk_address;
    }
    template <class T> friend bool operator==(T *a, any_pointer b) {
        return (char *)a == b.yk_address;
    }
    template <class T> friend bool operator!=(T *a, any_pointer b) {
        return (char *)a != b.yk_address;
    }
    template <class T> any_pointer operator+(T bytes) const {
        return yk_address + bytes;
    }
    template <class T> any_pointer operator+=(T bytes) {
        return yk_address += bytes;
    }
};

template <> inline constexpr bool is_pointer<any_pointer> = true;

// In a loose try, `p = q` is written `p = converter() = q`.
struct converter {
    template <class T> constexpr auto operator=(T value) const {
        if constexpr (is_pointer<T>)
            return any_pointer(value);
        else
            return value;
    }
};

} // namespace yk
