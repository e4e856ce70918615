/* Preloaded, so that ranks on one host seem to be on the node that TEST_NODE names. */
#include <stdio.h>
#include <stdlib.h>

int MPI_Get_processor_name(char *name, int *length);

int MPI_Get_processor_name(char *name, int *length) {
    enum { SMALLEST_LIMIT = 128 };
    *length = snprintf(name, SMALLEST_LIMIT, "%s", getenv("TEST_NODE"));
    return 0;
}
