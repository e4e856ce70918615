/* Control flow of a gang, along its route (route.h). Each stop has a variable with the mask of the
 * lanes that wait there, and each phi a variable that the edges to its block set. */
#include "compiler/host/lanes.h"

#include <llvm-c/DebugInfo.h>

/* How many instructions may get a second copy, for when all lanes take a branch. */
enum { MOST_DOUBLED = 400 };

typedef struct station {
    cc_block start;
    cc_value waiting;  /* The variable. */
    cc_value arriving; /* The mask on every edge so far, or the variable if they differ. */
    cc_value mask;     /* While its instructions run. */
} station;

typedef struct traveller {
    cc_widener wide;
    station *stations;
    cc_map phis; /* The variables of each: one for an exact shape, else one for each part. */
    size_t may_double;
} traveller;

static cc_block start_of(const traveller *trip, const cc_stop *stop) {
    station *own = &trip->stations[stop->position];
    return own->start ? own->start : (own->start = cc_new_block(trip->wide.function));
}

static cc_value waiting_at(const traveller *trip, const cc_stop *stop) {
    station *own = &trip->stations[stop->position];
    if (!own->waiting) {
        cc_value none = cc_constant_mask(&trip->wide, false);
        own->waiting = cc_new_variable(trip->wide.function, LLVMTypeOf(none));
        cc_block entry = LLVMGetEntryBasicBlock(trip->wide.function);
        LLVMBuildStore(cc_before(LLVMGetBasicBlockTerminator(entry)), none, own->waiting);
    }
    return own->waiting;
}

static bool is_exact(const traveller *trip, cc_value value) {
    return cc_shape_of(&trip->wide.shapes, value).kind == CC_SHAPE_EXACT;
}

static const cc_value *variables_of(traveller *trip, cc_value phi) {
    cc_value *variables = cc_map_get(&trip->phis, phi);
    if (variables)
        return variables;
    cc_type type = LLVMTypeOf(phi);
    variables = CC_NEW(cc_value, cc_part_count(type));
    for (unsigned i = 0; i < (is_exact(trip, phi) ? 1 : cc_part_count(type)); i++)
        variables[i] = cc_new_variable(
            trip->wide.function, is_exact(trip, phi) ? type : cc_part_vector(&trip->wide, type, i));
    cc_map_put(&trip->phis, phi, variables);
    return variables;
}

/* With a mask, the other lanes keep what an earlier edge gave them. */
static void set_phi(traveller *trip, cc_value phi, cc_block from, cc_value mask) {
    const cc_widener *wide = &trip->wide;
    const cc_value *variables = variables_of(trip, phi);
    unsigned edge = 0;
    while (LLVMGetIncomingBlock(phi, edge) != from)
        edge++;
    cc_value incoming = LLVMGetIncomingValue(phi, edge);
    if (is_exact(trip, phi)) {
        LLVMBuildStore(wide->builder, cc_first(wide, incoming), variables[0]);
        return;
    }
    for (unsigned i = 0; i < cc_part_count(LLVMTypeOf(phi)); i++) {
        cc_value value = cc_all_lanes(wide, incoming, i);
        if (mask)
            value = LLVMBuildSelect(wide->builder, mask, value,
                                    cc_read_variable(wide->builder, variables[i]), "");
        LLVMBuildStore(wide->builder, value, variables[i]);
    }
}

static void read_phi(traveller *trip, cc_value phi) {
    cc_widener *wide = &trip->wide;
    const cc_value *variables = variables_of(trip, phi);
    if (is_exact(trip, phi)) {
        cc_set_first(wide, phi, cc_read_variable(wide->builder, variables[0]));
        return;
    }
    cc_value *parts = cc_set_parts(wide, phi);
    for (unsigned i = 0; i < cc_part_count(LLVMTypeOf(phi)); i++)
        parts[i] = cc_read_variable(wide->builder, variables[i]);
}

static void send_lanes(traveller *trip, const cc_stop *from, const cc_stop *next, cc_value mask) {
    LLVMBuilderRef builder = trip->wide.builder;
    const cc_stop *to = next->header ? next->header : next;
    const bool others_wait = cc_waits_at(from, next);
    if (!to->block)
        return;
    for (cc_value phi = LLVMGetFirstInstruction(to->block); cc_opcode(phi) == LLVMPHI;
         phi = LLVMGetNextInstruction(phi))
        set_phi(trip, phi, from->block, others_wait ? mask : NULL);
    if (to->same_as)
        return;
    cc_value variable = waiting_at(trip, to);
    station *own = &trip->stations[to->position];
    if (!next->header)
        own->arriving = !own->arriving || own->arriving == mask ? mask : variable;
    if (others_wait)
        mask = LLVMBuildOr(builder, mask, cc_read_variable(builder, variable), "");
    LLVMBuildStore(builder, mask, variable);
}

static void go_on(const traveller *trip, const cc_stop *from, cc_stop *to) {
    LLVMBuildBr(trip->wide.builder, start_of(trip, cc_route_after(from, to)));
}

static void leave(traveller *trip, const cc_stop *stop) {
    const cc_widener *wide = &trip->wide;
    LLVMBuilderRef builder = wide->builder;
    cc_value condition =
        stop->next[1] ? LLVMGetCondition(LLVMGetBasicBlockTerminator(stop->block)) : NULL;
    if (condition && stop->splits) {
        cc_value taken = LLVMBuildFreeze(builder, cc_all_lanes(wide, condition, 0), "");
        cc_value not_taken = LLVMBuildNot(builder, taken, "");
        send_lanes(trip, stop, stop->next[0], LLVMBuildAnd(builder, wide->mask, taken, ""));
        send_lanes(trip, stop, stop->next[1], LLVMBuildAnd(builder, wide->mask, not_taken, ""));
        go_on(trip, stop, stop->next[0]);
        return;
    }
    cc_block otherwise = condition ? cc_go_on_if(wide, cc_first(wide, condition), false) : NULL;
    send_lanes(trip, stop, stop->next[0], wide->mask);
    go_on(trip, stop, stop->next[0]);
    if (condition) {
        LLVMPositionBuilderAtEnd(builder, otherwise);
        send_lanes(trip, stop, stop->next[1], wide->mask);
        go_on(trip, stop, stop->next[1]);
    }
}

static void run_block(traveller *trip, const cc_stop *stop, cc_value mask) {
    trip->wide.mask = trip->stations[stop->position].mask = mask;
    CC_EACH_INSTRUCTION (instruction, stop->block) {
        LLVMSetCurrentDebugLocation2(trip->wide.builder, LLVMInstructionGetDebugLoc(instruction));
        if (cc_opcode(instruction) == LLVMPHI)
            read_phi(trip, instruction);
        else if (LLVMIsATerminatorInst(instruction))
            leave(trip, stop);
        else
            cc_widen_instruction(&trip->wide, instruction);
    }
}

/* No block runs without a busy lane, so what is uniform in it needs no mask. */
static void skip_if_empty(const traveller *trip, const cc_stop *stop, cc_value mask) {
    if (!stop->may_be_empty || !stop->waiting.count)
        return;
    cc_block body = cc_new_block(trip->wide.function);
    LLVMBuildCondBr(trip->wide.builder, cc_any_lane(&trip->wide, mask), body,
                    start_of(trip, cc_route_after(stop, NULL)));
    LLVMPositionBuilderAtEnd(trip->wide.builder, body);
}

static cc_value take_lanes(const traveller *trip, const cc_stop *stop) {
    const station *own = &trip->stations[stop->position];
    if (stop->same_as)
        return trip->stations[stop->same_as->position].mask;
    cc_value variable = waiting_at(trip, stop);
    cc_value mask = cc_read_variable(trip->wide.builder, variable);
    LLVMBuildStore(trip->wide.builder, cc_constant_mask(&trip->wide, false), variable);
    return stop->may_be_empty || stop->loses_lanes || own->arriving == variable ? mask
                                                                                : own->arriving;
}

/* A second copy pays where a mask would burden accesses. All gangs must meet at the same barrier,
 * so none is copied. */
static bool take_second_copy(traveller *trip, const cc_stop *stop) {
    size_t size = 0;
    size_t accesses = 0;
    for (size_t i = stop->position; i < stop->end && size <= trip->may_double; i++) {
        cc_block block = trip->wide.shapes.route.stops.items[i]->block;
        for (cc_value next = block ? LLVMGetFirstInstruction(block) : NULL; next;
             next = LLVMGetNextInstruction(next)) {
            if (cc_primitive_of(next) == CC_BARRIER)
                return false;
            size++;
            accesses += cc_accessed_pointer(next) &&
                        !cc_is_uniform(&trip->wide.shapes, cc_accessed_pointer(next));
        }
    }
    if (!accesses || size > trip->may_double)
        return false;
    trip->may_double -= size;
    return true;
}

static void turn_round(const traveller *trip, const cc_stop *turn) {
    skip_if_empty(trip, turn, cc_read_variable(trip->wide.builder, waiting_at(trip, turn->header)));
    LLVMBuildBr(trip->wide.builder, start_of(trip, turn->header));
}

static void travel(traveller *trip, size_t from, size_t to, bool doubles);

static void run_subtree(traveller *trip, const cc_stop *stop, cc_value mask, bool doubles) {
    run_block(trip, stop, mask);
    travel(trip, stop->position + 1, stop->end, doubles);
    for (size_t i = stop->position + 1; i < stop->end; i++)
        trip->stations[i].start = NULL, trip->stations[i].arriving = NULL;
}

static void travel(traveller *trip, size_t from, size_t to, bool doubles) {
    cc_widener *wide = &trip->wide;
    for (size_t i = from; i < to; i++) {
        const cc_stop *stop = wide->shapes.route.stops.items[i];
        LLVMPositionBuilderAtEnd(wide->builder, start_of(trip, stop));
        if (stop->header) {
            turn_round(trip, stop);
            continue;
        }
        cc_value mask = take_lanes(trip, stop);
        skip_if_empty(trip, stop, mask);
        if (doubles && stop->may_be_empty && take_second_copy(trip, stop)) {
            cc_block partly = cc_go_on_if(wide, cc_every_lane(wide, mask), false);
            run_subtree(trip, stop, cc_constant_mask(wide, true), true);
            LLVMPositionBuilderAtEnd(wide->builder, partly);
            run_subtree(trip, stop, mask, false);
            i = stop->end - 1;
        } else {
            run_block(trip, stop, mask);
        }
    }
}

/* LLVM would take minutes over the code for each lane of so many accesses. */
static bool has_many_scattered_lanes(const cc_widener *wide, cc_value narrow) {
    enum { MOST_SCATTERED_LANES = 2048 };
    const cc_values all = cc_instructions(narrow);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        cc_value pointer = cc_accessed_pointer(all.items[i]);
        count += pointer && !cc_is_uniform(&wide->shapes, pointer) &&
                 !cc_is_dense(&wide->shapes, all.items[i]);
    }
    return count * wide->width > MOST_SCATTERED_LANES;
}

void cc_widen(cc_gang *gang, const cc_cpu *cpu) {
    cc_value narrow = gang->function;
    traveller trip = {.wide = {.cpu = cpu,
                               .width = gang->width,
                               .shapes = cc_lane_shapes(gang),
                               .function = cc_new_gang_function(LLVMGetGlobalParent(narrow),
                                                                LLVMGlobalGetValueType(narrow)),
                               .builder = LLVMCreateBuilderInContext(cc_context())},
                      .may_double =
                          gang->crosses_rows || cpu->has_mask_registers ? 0 : MOST_DOUBLED};
    cc_widener *wide = &trip.wide;
    wide->compact = has_many_scattered_lanes(wide, narrow);
    const cc_stops *stops = &wide->shapes.route.stops;
    trip.stations = CC_NEW(station, stops->count);
    trip.stations[0].arriving = cc_constant_mask(wide, true);
    for (unsigned i = 0; i < LLVMCountParams(narrow); i++)
        cc_set_first(wide, LLVMGetParam(narrow, i), LLVMGetParam(wide->function, i));
    cc_block entry = cc_new_block(wide->function);
    LLVMBuildBr(cc_at_end(entry), start_of(&trip, stops->items[0]));
    travel(&trip, 0, stops->count - 1, true);
    LLVMBuildRet(cc_at_end(start_of(&trip, stops->items[stops->count - 1])), cc_integer(32, 0));
    LLVMDeleteFunction(narrow);
    gang->function = wide->function;
}
