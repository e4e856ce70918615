#include "compiler/builtins/builtins.h"

void cc_define_builtins(LLVMModuleRef module, yoke_math math) {
    (void)math;
    static const char *const names[][2] = {
        {"_Z13get_global_idj", "yk_global_id"}, {"_Z15get_global_sizej", "yk_global_size"},
        {"_Z12get_local_idj", "yk_local_id"},   {"_Z14get_local_sizej", "yk_local_size"},
        {"_Z12get_group_idj", "yk_group_id"},   {"_Z14get_num_groupsj", "yk_group_count"},
        {"_Z7barrierj", "yk_barrier"}};
    for (size_t i = 0; i < YK_COUNT(names); i++) {
        cc_value function = LLVMGetNamedFunction(module, names[i][0]);
        if (function)
            LLVMSetValueName2(function, names[i][1], strlen(names[i][1]));
    }
}

void cc_define_primitives(cc_kernel *kernel,
                          bool (*provides)(const cc_kernel *kernel, const char *name)) {
    (void)kernel;
    (void)provides;
}
