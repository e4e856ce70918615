/* What the bodies of a trial may use. READ(x) and WRITE(x) touch an object in the buffer `a`. In the
 * witness they touch nothing, and mark its bytes instead. */
typedef struct {
    int count;
    float scale;
    short steps[4];
} settings;

typedef struct {
    float x, y, z;
    int id;
    double mass;
} particle;

constant int shifts[5] = {0, 1, -1, 40, -40};

int flat(int x, int y, int width) {
    return x + y * width;
}

#ifdef WITNESS
enum { SIZE = 1 << 16 };

/* Bytes outside the buffer all mark the place after it. */
void mark(global uchar *marks, ulong offset, ulong size) {
    for (ulong at = offset; at != offset + size; at++)
        marks[at < SIZE ? at : SIZE] = 1;
}

#define READ(x) mark(read, (ulong)(&(x)) - (ulong)a, sizeof(x))
#define WRITE(x) mark(written, (ulong)(&(x)) - (ulong)a, sizeof(x))
#define BODY(name)                                                                                 \
    void name(global int *a, global const int *data, int n, int m, settings s, global uchar *read, \
              global uchar *written)
#else
#define READ(x) (*(volatile global __typeof__(x) *)out = (x))
#define WRITE(x) ((x) = *(global const __typeof__(x) *)data)
#define BODY(name)                                                                                 \
    kernel void name(global int *a, global const int *data, int n, int m, settings s,              \
                     global int *out)
#endif

#define X get_global_id(0)
#define Y get_global_id(1)
#define Z get_global_id(2)
