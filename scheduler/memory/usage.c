#include "scheduler/memory/usage.h"

#include "core/base/array.h"
#include "scheduler/execute/trace.h"

#include <stdlib.h>

enum {
    FOLDED_TOGETHER = 16,
    MANY_READERS = 12, /* More than a device has timelines. */
    UNTIDY_SEGMENTS = 16
};

static yk_segment *segment_of(const yk_tree_node *node) {
    return YK_OWNER(node, yk_segment, node);
}

static yk_segment *next_of(const yk_segment *segment) {
    return segment_of(yk_tree_next(&segment->node));
}

static bool ends_after(const yk_tree_node *node, const void *offset) {
    return segment_of(node)->end > *(const size_t *)offset;
}

yk_segment *yk_usage_at(const yk_usage *usage, size_t offset) {
    return segment_of(yk_tree_find(&usage->segments, ends_after, &offset));
}

yk_segment *yk_usage_next(const yk_segment *segment, size_t end) {
    return segment->end < end ? next_of(segment) : NULL;
}

static bool succeeds(yk_hazards *hazards, yoke_status status) {
    hazards->status = status ? status : hazards->status;
    return !status;
}

void yk_hazards_add(yk_hazards *hazards, yk_ref ref, yk_need need) {
    if (hazards->traced)
        yk_trace_dependency(hazards->command, ref.id);
    yk_command *other = yk_live(ref);
    if (!other || other == hazards->command ||
        (other->seen_by == hazards->stamp && other->seen_need >= need) ||
        !succeeds(hazards, YK_RESERVE(hazards->items, hazards->capacity, hazards->count + 1)))
        return;
    other->seen_by = hazards->stamp;
    other->seen_need = need;
    hazards->items[hazards->count++] = (yk_predecessor){other, need};
}

static yk_segment *insert(yk_usage *usage, size_t begin, size_t end, yk_segment *following) {
    yk_segment *segment = malloc(sizeof *segment);
    if (!segment)
        return NULL;
    *segment = (yk_segment){.begin = begin, .end = end};
    yk_tree_insert(&usage->segments, &segment->node, following ? &following->node : NULL);
    usage->count++;
    return segment;
}

static void take_out(yk_usage *usage, yk_segment *segment) {
    yk_tree_remove(&usage->segments, &segment->node);
    usage->recent = NULL;
}

static void erase(yk_usage *usage, yk_segment *segment) {
    take_out(usage, segment);
    usage->count--;
    yk_refs_free(&segment->readers);
    free(segment);
}

/* Readers that are about to be copied to several segments are first made one, if they are many. */
static void join_readers(yk_segment *segment, size_t many, yk_hazards *hazards) {
    yk_refs *readers = &segment->readers;
    if (readers->count <= many || !hazards->join)
        return;
    yk_refs_compact(readers);
    if (readers->count > many) {
        readers->items[0] = hazards->join(hazards, readers, YK_NEED_ORDER);
        readers->count = 1;
    }
}

/* Puts the segments that it stands for in its place, and returns the first. */
static yk_segment *unfold(yk_usage *usage, yk_segment *whole, yk_hazards *hazards) {
    yk_segment *first = whole->folded;
    join_readers(whole, 1, hazards);
    for (yk_segment *part = first; part; part = part->sibling) {
        yk_tree_insert(&usage->segments, &part->node, &whole->node);
        succeeds(hazards, yk_refs_add_all(&part->readers, &whole->readers));
    }
    erase(usage, whole);
    return first;
}

static yk_segment *unfolded(yk_usage *usage, yk_segment *segment, yk_hazards *hazards) {
    while (segment->folded)
        segment = unfold(usage, segment, hazards);
    return segment;
}

/* Folds the segments from `first` on, up to `end` and not too many. Returns the result. */
static yk_segment *fold(yk_usage *usage, yk_segment *first, size_t end, yk_hazards *hazards) {
    if (first->end == end)
        return first;
    yk_segment *whole = insert(usage, first->begin, end, first);
    if (!whole) {
        succeeds(hazards, yk_out_of_memory());
        return first;
    }
    yk_ref written[FOLDED_TOGETHER];
    yk_refs writers = {written, 0, FOLDED_TOGETHER};
    yk_segment **link = &whole->folded;
    for (yk_segment *part = first; part && writers.count < FOLDED_TOGETHER;) {
        yk_segment *next = yk_usage_next(part, end);
        take_out(usage, part);
        written[writers.count++] = part->writer;
        whole->end = part->end;
        *link = part;
        link = &part->sibling;
        part = next;
    }
    *link = NULL;
    whole->writer = hazards->join(hazards, &writers, YK_NEED_DATA);
    return whole;
}

/* Makes a run of many segments one, level by level. Returns the run's first segment. */
static yk_segment *fold_if_many(yk_usage *usage, yk_segment *first, size_t end,
                                yk_hazards *hazards) {
    const yk_segment *probe = first;
    for (int seen = 0; probe && seen < FOLDED_TOGETHER; seen++)
        probe = yk_usage_next(probe, end);
    while (probe && hazards->join && first->end < end && !hazards->status) {
        first = fold(usage, first, end, hazards);
        for (yk_segment *rest = yk_usage_next(first, end); rest; rest = yk_usage_next(rest, end))
            rest = fold(usage, rest, end, hazards);
    }
    return first;
}

static bool is_idle(const yk_segment *segment) {
    return !yk_live(segment->writer) && yk_refs_reached(&segment->readers, YK_DONE);
}

static void tidy(yk_usage *usage, yk_hazards *hazards) {
    yk_segment *kept = unfolded(usage, segment_of(usage->segments.first), hazards);
    while (kept->end < SIZE_MAX) {
        yk_segment *segment = unfolded(usage, next_of(kept), hazards);
        if (is_idle(kept) && is_idle(segment)) {
            kept->end = segment->end;
            erase(usage, segment);
        } else {
            kept = segment;
        }
    }
    usage->tidy_at = 2 * usage->count + UNTIDY_SEGMENTS;
}

/* Makes a segment begin at the offset, and returns it; NULL after a failure. */
static yk_segment *cut(yk_usage *usage, size_t offset, yk_hazards *hazards) {
    yk_segment *segment = yk_usage_at(usage, offset);
    while (segment->folded && segment->begin < offset) {
        segment = unfold(usage, segment, hazards);
        while (segment->end <= offset)
            segment = next_of(segment);
    }
    if (segment->begin == offset)
        return segment;
    yk_segment *upper = insert(usage, offset, segment->end, next_of(segment));
    if (!upper)
        return NULL;
    join_readers(segment, MANY_READERS, hazards);
    segment->end = offset;
    upper->writer = segment->writer;
    succeeds(hazards, yk_refs_add_all(&upper->readers, &segment->readers));
    return upper;
}

/* Makes the range a run of whole segments, and returns the first; NULL after a failure. */
static yk_segment *isolate(yk_usage *usage, size_t begin, size_t end, yk_hazards *hazards) {
    if (!usage->count && !insert(usage, 0, SIZE_MAX, NULL))
        return NULL;
    yk_segment *segment = yk_usage_at(usage, begin);
    if (segment->begin == begin && segment->end == end)
        return segment;
    if (usage->count >= usage->tidy_at)
        tidy(usage, hazards);
    return end == SIZE_MAX || cut(usage, end, hazards) ? cut(usage, begin, hazards) : NULL;
}

static void note_reader(yk_segment *segment, bool reads, yk_hazards *hazards) {
    yk_hazards_add(hazards, segment->writer, reads ? YK_NEED_DATA : YK_NEED_ORDER);
    yk_refs *readers = &segment->readers;
    /* A reader that this command follows anyway need not be remembered beside it. */
    yk_ref *last = readers->count ? &readers->items[readers->count - 1] : NULL;
    if (last && (!yk_live(*last) || last->command->seen_by == hazards->stamp))
        *last = yk_ref_to(hazards->command);
    else
        succeeds(hazards, yk_refs_add(readers, yk_ref_to(hazards->command)));
}

static void follow_all_users(const yk_segment *segment, bool reads, yk_hazards *hazards) {
    yk_hazards_add(hazards, segment->writer, reads ? YK_NEED_DATA : YK_NEED_ORDER);
    for (size_t i = 0; i < segment->readers.count; i++)
        yk_hazards_add(hazards, segment->readers.items[i], YK_NEED_ORDER);
}

static yk_segment *note_writer(yk_usage *usage, yk_segment *first, size_t end, bool reads,
                               yk_hazards *hazards) {
    first = unfolded(usage, first, hazards);
    follow_all_users(first, reads, hazards);
    while (first->end < end) {
        yk_segment *segment = unfolded(usage, next_of(first), hazards);
        follow_all_users(segment, reads, hazards);
        first->end = segment->end;
        erase(usage, segment);
    }
    first->writer = yk_ref_to(hazards->command);
    first->readers.count = 0;
    return first;
}

void yk_usage_note(yk_usage *usage, size_t begin, size_t end, bool reads, bool writes,
                   yk_hazards *hazards) {
    yk_segment *first = usage->recent;
    if (!first || first->begin != begin || first->end != end)
        first = isolate(usage, begin, end, hazards);
    if (!first) {
        succeeds(hazards, yk_out_of_memory());
    } else if (writes) {
        usage->recent = note_writer(usage, first, end, reads, hazards);
    } else {
        first = first->end < end ? fold_if_many(usage, first, end, hazards) : first;
        for (yk_segment *segment = first; segment; segment = yk_usage_next(segment, end))
            note_reader(segment, reads, hazards);
        usage->recent = first;
    }
}

yoke_status yk_usage_unfold_at(yk_usage *usage, size_t offset, const yk_segment **segment) {
    yk_hazards none = {0};
    yk_segment *found = yk_usage_at(usage, offset);
    for (; found && found->folded; found = yk_usage_at(usage, offset))
        unfold(usage, found, &none);
    *segment = found;
    return none.status;
}

yoke_status yk_usage_inherit(yk_usage *usage, yk_refs *users) {
    yk_segment *all = insert(usage, 0, SIZE_MAX, NULL);
    if (!all)
        return yk_out_of_memory();
    all->readers = *users;
    *users = (yk_refs){0};
    return YOKE_SUCCESS;
}

bool yk_usage_reached(const yk_usage *usage, yk_command_stage stage) {
    YK_EACH_SEGMENT (segment, usage, 0, SIZE_MAX) {
        const yk_command *writer = yk_live(segment->writer);
        if ((writer && writer->stage < stage) || !yk_refs_reached(&segment->readers, stage))
            return false;
    }
    return true;
}

yoke_status yk_usage_latest(yk_usage *usage, size_t begin, size_t end, uint64_t *latest,
                            bool *busy) {
    *latest = 0;
    *busy = false;
    for (const yk_segment *segment = NULL; usage->count && begin < end; begin = segment->end) {
        YK_TRY(yk_usage_unfold_at(usage, begin, &segment));
        *latest = YK_MAX(*latest, segment->writer.id);
        for (size_t i = 0; i < segment->readers.count; i++)
            *latest = YK_MAX(*latest, segment->readers.items[i].id);
        *busy |= !is_idle(segment);
    }
    return YOKE_SUCCESS;
}

yoke_status yk_usage_clear(yk_usage *usage, yk_refs *users) {
    yoke_status status = YOKE_SUCCESS;
    while (usage->count) {
        yk_segment *segment = segment_of(usage->segments.first);
        if (users && !status)
            status = yk_refs_add_all(users, &(yk_refs){&segment->writer, 1, 1});
        if (users && !status)
            status = yk_refs_add_all(users, &segment->readers);
        for (yk_segment *part = segment->folded; part; part = part->sibling)
            yk_tree_insert(&usage->segments, &part->node, &segment->node);
        erase(usage, segment);
    }
    *usage = (yk_usage){0};
    return status;
}
