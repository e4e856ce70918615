#include "scheduler/passes/passes.h"

/* The copy, with one of its ends replaced by tightly packed bytes. */
static yoke_status add_half(const yk_worker_list *list, const yk_operation *copy, size_t end,
                            yoke_argument packed, yk_dag *graph) {
    yoke_argument ends[] = {copy->request.arguments[0], copy->request.arguments[1]};
    yk_request request = copy->request;
    request.arguments = ends;
    ends[end] = packed;
    request.region.row_pitch[end] = request.region.slice_pitch[end] = 0;
    return yk_dag_add_request(graph, list, &request);
}

yoke_status yk_pass_relay(const yk_worker_list *list, const yk_operation *copy, yk_dag *graph) {
    const size_t *extent = copy->request.region.extent;
    yoke_buffer *carrier = NULL;
    YK_TRY(yk_buffer_create(list->scheduler, extent[0] * extent[1] * extent[2], &carrier));
    yoke_status status = add_half(list, copy, 0, yoke_overwrites(carrier), graph);
    if (!status)
        status = add_half(list, copy, 1, yoke_reads(carrier), graph);
    yk_buffer_drop_handle(carrier);
    return status;
}
