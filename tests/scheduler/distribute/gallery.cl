/* Kernels as people write them, on two buffers of three planes of nx * ny words. */
#define GALLERY(name) kernel void name(int nx, int ny, global const uint *a, global uint *b)
#define X (int)get_global_id(0)
#define Y (int)get_global_id(1)

GALLERY(seed) {
    b[X] = X * 2654435761u;
}

GALLERY(clamped) {
    b[Y * nx + X] = a[max(Y - 1, 0) * nx + X] + 3 * a[min(Y + 1, ny - 1) * nx + X] +
                    5 * a[Y * nx + min(X + 1, nx - 1)];
}

GALLERY(walled) {
    if (X < 2 || X >= nx - 2 || Y < 2 || Y >= ny - 2)
        return;
    uint sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        sum = 3 * sum + a[(Y + dy) * nx + X + dy];
    b[Y * nx + X] = sum;
}

GALLERY(flat) {
    const int x = X % nx, y = X / nx;
    if (X < nx * ny)
        b[X] = a[(y + 1) % ny * nx + x] + 3 * a[(y + ny - 1) % ny * nx + (x + 1) % nx];
}

GALLERY(pushed) {
    const int n = nx * ny, up = Y + 1 == ny ? 0 : Y + 1, down = Y == 0 ? ny - 1 : Y - 1;
    b[Y * nx + X] = a[Y * nx + X] + 1;
    b[n + up * nx + X] = a[n + Y * nx + X];
    b[2 * n + down * nx + X] = a[2 * n + Y * nx + X];
}

GALLERY(interleaved) {
    const int cell = Y * nx + X, above = (Y + 1) % ny * nx + X;
    b[3 * cell] = a[3 * above + 1];
    b[3 * cell + 2] += a[3 * cell];
}

GALLERY(red) {
    if ((X + Y) % 2 == 0 && Y > 0 && Y < ny - 1)
        b[Y * nx + X] += b[(Y - 1) * nx + X] + 3 * b[(Y + 1) * nx + X] + a[Y * nx + X];
}

GALLERY(reversed) {
    b[(ny - 1 - Y) * nx + X] = a[Y * nx + X] + 1;
}

GALLERY(far) {
    b[Y * nx + X] = a[(Y + ny / 3) % ny * nx + X] + a[0];
}

GALLERY(gathered) {
    b[Y * nx + X] = a[a[Y * nx + X] % (nx * ny)] + X;
}

GALLERY(transposed) {
    b[X * ny + Y] = a[Y * nx + X];
}

GALLERY(flagged) {
    b[1 + Y * nx + X] = a[Y * nx + X] + 1;
    if (X == 0 && (Y == 33 || Y == 47))
        b[0] = 1;
}

GALLERY(strided) {
    for (int i = X; i < nx * ny; i += get_global_size(0))
        b[i] = a[i] + 7;
}
