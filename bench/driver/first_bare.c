/* first_bare CODE_FILE: prints one result as soon as the bare driver has it. */
#include "bench/driver/bare.h"

#include <stdio.h>

enum { COUNT = 256 };

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    double values[COUNT] = {[COUNT - 1] = 7};
    CUfunction add;
    CUdeviceptr pointers[3];
    void *parameters[] = {&pointers[0], &pointers[1], &pointers[2]};
    CUmodule module = bare_start(argv[1]);
    BARE(cuModuleGetFunction(&add, module, "add"));
    for (int i = 0; i < 3; i++) {
        BARE(cuMemAlloc(&pointers[i], sizeof values));
        BARE(cuMemcpyHtoD(pointers[i], values, sizeof values));
    }
    BARE(cuLaunchKernel(add, 1, 1, 1, COUNT, 1, 1, 0, NULL, parameters, NULL));
    BARE(cuMemcpyDtoH(values, pointers[0], sizeof values));
    printf("%g\n", values[COUNT - 1]);
    return fflush(stdout);
}
