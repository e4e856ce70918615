/* Which unfinished commands use each byte of some memory: its last writer, and its readers since.
 * Noting a command's access answers with its hazards, the commands that it has to follow.
 *
 * The bytes are kept as sorted segments that cover every offset. A read of many segments folds them
 * into one, whose writer is a join of theirs, and a later access that ends inside it unfolds it
 * again. So an access costs about the logarithm of the number of segments, however wide it is. */
#ifndef YK_USAGE_H
#define YK_USAGE_H

#include "scheduler/execute/refs.h"

typedef struct yk_segment {
    yk_tree_node node;
    size_t begin, end;
    yk_ref writer;
    yk_refs readers;
    struct yk_segment *folded;  /* The first of those that it stands for, or NULL. */
    struct yk_segment *sibling; /* The next, while it is folded into another. */
} yk_segment;

/* Zero has no users. */
typedef struct yk_usage {
    yk_segment *recent; /* Most accesses are to the very bytes of the one before. */
    yk_tree segments;
    size_t count;   /* With the folded ones. */
    size_t tidy_at; /* The count at which idle neighbours are next merged. */
} yk_usage;

/* The hazards of one command, each at most once for each need. */
typedef struct yk_hazards {
    yk_command *command;
    uint64_t stamp;        /* No other collection has had it. */
    yk_predecessor *items; /* From malloc; the caller may keep them for the next command. */
    size_t count, capacity;
    yoke_status status; /* After a failure, the hazards and the usage are incomplete. */
    bool traced;
    /* Makes one command stand for the members (yk_refs_join). Without it nothing is folded. */
    yk_ref (*join)(struct yk_hazards *hazards, yk_refs *members, yk_need need);
} yk_hazards;

void yk_hazards_add(yk_hazards *hazards, yk_ref ref, yk_need need);

/* Records an access of the hazards' command to a range that is not empty. The accesses of one
 * command must not overlap. Those that neither read nor write count as readers. */
void yk_usage_note(yk_usage *usage, size_t begin, size_t end, bool reads, bool writes,
                   yk_hazards *hazards);

/* The segment that holds the offset, folded or not; NULL if the usage is zero. */
yk_segment *yk_usage_at(const yk_usage *usage, size_t offset);

/* The next segment, unless it begins at or after `end`. */
yk_segment *yk_usage_next(const yk_segment *segment, size_t end);

#define YK_EACH_SEGMENT(segment, usage, from, to)                                                  \
    for (const yk_segment *(segment) = yk_usage_at(usage, from); segment;                          \
         (segment) = yk_usage_next(segment, to))

/* Like yk_usage_at, but unfolds until the segment's writer is the command that wrote the byte. */
yoke_status yk_usage_unfold_at(yk_usage *usage, size_t offset, const yk_segment **segment);

/* Makes a usage that is zero one in which writers follow these, and leaves `users` empty. */
yoke_status yk_usage_inherit(yk_usage *usage, yk_refs *users);

/* Whether all users have reached the stage, as far as that shows without unfolding. */
bool yk_usage_reached(const yk_usage *usage, yk_command_stage stage);

/* Gives the id of the last command that used a byte of the range, or 0 if that is forgotten, and
 * whether any of its users is unfinished. Unfolds the range. */
yoke_status yk_usage_latest(yk_usage *usage, size_t begin, size_t end, uint64_t *latest,
                            bool *busy);

/* Leaves the usage zero. Adds its unfinished users to `users`, unless that is NULL. */
yoke_status yk_usage_clear(yk_usage *usage, yk_refs *users);

#endif
