/* A node of mock backends with a PCI bus of its own, behind a runtime that has only devices. */
#ifndef MOCK_NODE_H
#define MOCK_NODE_H

#include "core/device/listing.h"
#include "tests/support/test.h"

enum { NVIDIA = 0x10DE, AMD = 0x1002, INTEL = 0x8086, ASPEED = 0x1A03 };

typedef struct mock_backend {
    yoke_status failure;
    int enumerations, opens, closes, forgotten;
    yoke_target *devices[16];
    size_t count;
} mock_backend;

extern mock_backend mock_backends[YK_BACKEND_COUNT];

/* The codes and messages that the application has heard, one a line. */
extern char mock_warnings[4096];

/* Each test starts with a host, no other device, an empty bus and no variable set. */
int mock_set_up(void **state);
int mock_tear_down(void **state);
#define MOCK_TEST(test) cmocka_unit_test_setup_teardown(test, mock_set_up, mock_tear_down)

/* The description may be changed until the backend is listed. `address` may be NULL. */
yoke_target *mock_gpu(yoke_backend backend, uint64_t vendor_id, const char *address);
yoke_target *mock_cpu(yoke_backend backend);

void mock_pci_device(const char *address, unsigned class_code, unsigned vendor_id, int numa_node,
                     const char *cpus);
void mock_leave_out(yoke_backend backend);

/* Makes this process that rank of a launcher that deals devices out in turn. */
void mock_launch(int rank, int size);

/* Opens the runtime at the first call. mock_reopen closes it first. */
yoke_runtime *mock_runtime(void);
yoke_status mock_reopen(void);

/* Writes a file in the test's folder. The path is valid until the next call. */
const char *mock_file(const char *name, const char *text);

yoke_status mock_select(const char *selector);
yoke_device *mock_device(const char *selector);

/* The ids, separated by spaces; or the error's message. Valid until the next call. */
const char *selected(const char *selector);
const char *aliases_of(const char *selector);

#define assert_selects(selector, ids) assert_string_equal(selected(selector), ids)

#endif
