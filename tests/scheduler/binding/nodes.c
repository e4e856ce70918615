#include "tests/scheduler/binding/nodes.h"

#include <stdlib.h>
#include <unistd.h>

static void write_card(FILE *out, const test_card *card) {
    fprintf(
        out,
        "<object type=\"Bridge\" bridge_type=\"0-1\" depth=\"0\" bridge_pci=\"%.4s:[%.2s-%.2s]\">\n"
        "<object type=\"PCIDev\" pci_busid=\"%s\" pci_type=\"%s [0000:0000] 00\" "
        "pci_link_speed=\"%d\">\n",
        card->address, card->address + 5, card->address + 5, card->address, card->kind,
        card->gb_per_second);
    if (card->child) {
        fprintf(out, "<object type=\"OSDev\" name=\"%s\" osdev_type=\"%d\">\n", card->child,
                card->child_kind);
        if (card->port_state)
            fprintf(out, "<info name=\"Port1State\" value=\"%d\"/>\n", card->port_state);
        fputs("</object>\n", out);
    }
    fputs("</object>\n</object>\n", out);
}

/* Each holder's cards go before its first child. */
static void write_with_cards(FILE *out, const char *text, const test_node *node) {
    char tag[64];
    snprintf(tag, sizeof tag, "<object type=\"%s\"", node->holders);
    const char *next = NULL;
    for (unsigned holder = 0; (next = strstr(text, tag)); holder++) {
        next = strstr(next + 1, "<object");
        fprintf(out, "%.*s", (int)(next - text), text);
        text = next;
        for (const test_card *card = node->cards; card && card->address; card++) {
            if (card->holder == holder)
                write_card(out, card);
        }
    }
    fputs(text, out);
}

char *test_node_xml(const test_node *node) {
    yk_machine *machine = test_machine(node->cpus);
    hwloc_cpuset_t allowed = hwloc_bitmap_alloc();
    char *bare = NULL;
    char *text = NULL;
    int length = 0;
    size_t size = 0;
    if (node->allowed) {
        assert_ok(yk_cpus_parse(node->allowed, allowed));
        assert_int_equal(
            hwloc_topology_allow(machine->topology, allowed, NULL, HWLOC_ALLOW_FLAG_CUSTOM), 0);
    }
    assert_int_equal(hwloc_topology_export_xmlbuffer(machine->topology, &bare, &length, 0), 0);
    FILE *out = open_memstream(&text, &size);
    write_with_cards(out, bare, node);
    assert_int_equal(fclose(out), 0);
    hwloc_free_xmlbuffer(machine->topology, bare);
    hwloc_bitmap_free(allowed);
    yk_machine_destroy(machine);
    return text;
}

yoke_status test_load_xml(const char *text, yk_machine **machine) {
    char path[] = "/tmp/yoke-topology-XXXXXX";
    const int file = mkstemp(path);
    assert_int_equal(write(file, text, strlen(text)), strlen(text));
    assert_int_equal(close(file), 0);
    const yoke_status status = yk_machine_load(path, machine);
    unlink(path);
    return status ? status : yk_machine_add_gpus(*machine);
}

yk_machine *test_node_machine(const test_node *node) {
    char *text = test_node_xml(node);
    yk_machine *machine = NULL;
    assert_ok(test_load_xml(text, &machine));
    free(text);
    return machine;
}
