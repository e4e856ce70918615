/* The three steps of a tiled Cholesky factorisation. A tile is SIDE x SIDE, stored by rows. */

/* Factors a diagonal tile in place. Each column needs the last, so one index does it all. */
kernel void factor(global double *tile) {
    for (int column = 0; column < SIDE; column++) {
        for (int row = column; row < SIDE; row++) {
            double rest = tile[row * SIDE + column];
            for (int k = 0; k < column; k++)
                rest -= tile[row * SIDE + k] * tile[column * SIDE + k];
            tile[row * SIDE + column] =
                row == column ? sqrt(rest) : rest / tile[column * SIDE + column];
        }
    }
}

/* Solves X * transpose(diagonal) = tile for X, in place, one row per index. */
kernel void solve(global const double *restrict diagonal, global double *restrict tile) {
    global double *row = tile + get_global_id(0) * SIDE;
    for (int column = 0; column < SIDE; column++) {
        double rest = row[column];
        for (int k = 0; k < column; k++)
            rest -= row[k] * diagonal[column * SIDE + k];
        row[column] = rest / diagonal[column * SIDE + column];
    }
}

/* tile -= left * transpose(right). With left == right it updates a diagonal tile. */
kernel void update(global const double *left, global const double *right,
                   global double *restrict tile) {
    const size_t column = get_global_id(0);
    const size_t row = get_global_id(1);
    double sum = 0;
    for (int k = 0; k < SIDE; k++)
        sum += left[row * SIDE + k] * right[column * SIDE + k];
    tile[row * SIDE + column] -= sum;
}
