/* A kernel's parameters and attributes, from the metadata that Clang puts on it. */
#include "compiler/front/front.h"

#include <stdlib.h>

/* The operands of the function's metadata of this name; none if it has no such metadata. */
static cc_values metadata_of(cc_value function, const char *name) {
    const unsigned kind = LLVMGetMDKindIDInContext(cc_context(), name, (unsigned)strlen(name));
    size_t count = 0;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(function, &count);
    cc_values operands = {0};
    for (unsigned i = 0; i < count; i++) {
        if (LLVMValueMetadataEntriesGetKind(entries, i) != kind)
            continue;
        cc_value node =
            LLVMMetadataAsValue(cc_context(), LLVMValueMetadataEntriesGetMetadata(entries, i));
        operands.count = LLVMGetMDNodeNumOperands(node);
        operands.items = CC_NEW(cc_value, operands.count);
        LLVMGetMDNodeOperands(node, operands.items);
    }
    LLVMDisposeValueMetadataEntries(entries);
    return operands;
}

static char *text_of(cc_values operands, size_t index) {
    unsigned length = 0;
    const char *text =
        index < operands.count ? LLVMGetMDString(operands.items[index], &length) : "";
    return cc_format("%.*s", (int)length, text);
}

/* Newer releases of Clang also make a plain function of each kernel, for other kernels to call. */
bool cc_has_kernel_metadata(cc_value function) {
    return !LLVMIsDeclaration(function) && metadata_of(function, "kernel_arg_addr_space").items &&
           !cc_starts(cc_name(function), "__clang_ocl_kern_imp_");
}

static yoke_type scalar_type(const char *name) {
    static const char *const names[] = {
        [YOKE_TYPE_CHAR] = "char",     [YOKE_TYPE_UCHAR] = "uchar", [YOKE_TYPE_SHORT] = "short",
        [YOKE_TYPE_USHORT] = "ushort", [YOKE_TYPE_INT] = "int",     [YOKE_TYPE_UINT] = "uint",
        [YOKE_TYPE_LONG] = "long",     [YOKE_TYPE_ULONG] = "ulong", [YOKE_TYPE_FLOAT] = "float",
        [YOKE_TYPE_DOUBLE] = "double"};
    for (yoke_type type = YOKE_TYPE_CHAR; type <= YOKE_TYPE_DOUBLE; type++) {
        if (strcmp(name, names[type]) == 0)
            return type;
    }
    return YOKE_TYPE_OTHER;
}

static yk_parameter parameter_of(cc_value function, unsigned index, const char *type_name,
                                 const char *qualifiers) {
    cc_value value = LLVMGetParam(function, index);
    cc_type structure = cc_by_value_type(function, index);
    if (structure) {
        LLVMAttributeRef stated = LLVMGetEnumAttributeAtIndex(
            function, index + 1, LLVMGetEnumAttributeKindForName("align", strlen("align")));
        return (yk_parameter){.size = (uint32_t)cc_size(structure),
                              .alignment = stated ? (uint32_t)LLVMGetEnumAttributeValue(stated)
                                                  : cc_alignment(structure)};
    }
    if (cc_kind(value) != LLVMPointerTypeKind)
        return (yk_parameter){.type = scalar_type(type_name),
                              .size = (uint32_t)cc_size(LLVMTypeOf(value)),
                              .alignment = cc_alignment(LLVMTypeOf(value))};
    if (cc_space_of(value) == CC_LOCAL)
        return (yk_parameter){.kind = YK_PARAMETER_LOCAL};
    return (yk_parameter){.kind = YK_PARAMETER_MEMORY,
                          .read_only =
                              cc_space_of(value) == CC_CONSTANT || strstr(qualifiers, "const")};
}

static uint32_t qualifiers_of(cc_value parameter, const char *words) {
    if (cc_kind(parameter) != LLVMPointerTypeKind)
        return 0;
    return (strstr(words, "const") ? YOKE_QUALIFIER_CONST : 0) |
           (strstr(words, "restrict") ? YOKE_QUALIFIER_RESTRICT : 0) |
           (strstr(words, "volatile") ? YOKE_QUALIFIER_VOLATILE : 0) |
           (cc_space_of(parameter) == CC_CONSTANT ? YOKE_QUALIFIER_CONSTANT : 0);
}

static bool is_image(const char *type_name) {
    return strcmp(type_name, "sampler_t") == 0 ||
           (cc_starts(type_name, "image") && strchr("123", type_name[5]) && type_name[5] &&
            strcmp(type_name + strlen(type_name) - 2, "_t") == 0);
}

/* Clang spells a vector as its lanes' type and an attribute. */
static char *plain_type_of(char *type_name) {
    static const char vector[] = " __attribute__((ext_vector_type(";
    const char *attribute = strstr(type_name, vector);
    if (!attribute)
        return type_name;
    char *rest = NULL;
    const long lanes = strtol(attribute + strlen(vector), &rest, 10);
    return cc_format("%.*s%ld%s", (int)(attribute - type_name), type_name, lanes,
                     rest + strlen(")))"));
}

static void read_parameters(cc_value function, yk_signature *signature) {
    const cc_values types = metadata_of(function, "kernel_arg_base_type");
    const cc_values names = metadata_of(function, "kernel_arg_name");
    const cc_values declared_types = metadata_of(function, "kernel_arg_type");
    const cc_values qualifiers = metadata_of(function, "kernel_arg_type_qual");
    if (types.count != LLVMCountParams(function))
        signature->refusal = cc_format("a parameter is a struct without members");
    for (size_t i = 0; i < types.count; i++) {
        if (is_image(text_of(types, i)))
            signature->refusal =
                cc_format("it uses images, which are not supported; pass a global pointer");
    }
    if (signature->refusal)
        return;
    signature->parameters_known = true;
    signature->parameter_count = types.count;
    signature->parameters = CC_NEW(yk_parameter, types.count);
    for (unsigned i = 0; i < types.count; i++) {
        signature->parameters[i] =
            parameter_of(function, i, text_of(types, i), text_of(qualifiers, i));
        char *name = text_of(names, i);
        signature->parameters[i].name = *name ? name : NULL;
        signature->parameters[i].type_name = text_of(declared_types, i);
        signature->parameters[i].plain_type = plain_type_of(text_of(types, i));
        signature->parameters[i].qualifiers =
            qualifiers_of(LLVMGetParam(function, i), text_of(qualifiers, i));
    }
}

static char *numbers_attribute(cc_value function, const char *name) {
    const cc_values numbers = metadata_of(function, name);
    char *text = cc_format("%s", "");
    for (size_t i = 0; i < numbers.count; i++)
        text =
            cc_format("%s%s%llu", text, i ? "," : "", LLVMConstIntGetZExtValue(numbers.items[i]));
    return numbers.count ? cc_format(" %s(%s)", name, text) : text;
}

/* The operands are a value of the type, and whether that is signed. */
static char *type_hint_attribute(cc_value function) {
    const cc_values hint = metadata_of(function, "vec_type_hint");
    if (hint.count != 2)
        return cc_format("%s", "");
    cc_type type = LLVMTypeOf(hint.items[0]);
    const bool vector = LLVMGetTypeKind(type) == LLVMVectorTypeKind;
    cc_type element = vector ? LLVMGetElementType(type) : type;
    static const char *const names[2][9] = {
        {[2] = "half", [4] = "float", [8] = "double"},
        {[1] = "char", [2] = "short", [4] = "int", [8] = "long"}};
    const bool integer = LLVMGetTypeKind(element) == LLVMIntegerTypeKind;
    const char *name = cc_size(element) <= 8 ? names[integer][cc_size(element)] : NULL;
    return cc_format(" vec_type_hint(%s%s%s)",
                     integer && !LLVMConstIntGetZExtValue(hint.items[1]) ? "u" : "",
                     name ? name : "", vector ? cc_format("%u", LLVMGetVectorSize(type)) : "");
}

static char *attributes_of(cc_value function) {
    char *text = cc_format("%s%s%s%s", type_hint_attribute(function),
                           numbers_attribute(function, "work_group_size_hint"),
                           numbers_attribute(function, "reqd_work_group_size"),
                           numbers_attribute(function, "intel_reqd_sub_group_size"));
    return *text ? text + 1 : NULL;
}

yk_signature cc_signature_of(cc_value function) {
    yk_signature signature = {.name = cc_format("%s", cc_name(function)),
                              .attributes = attributes_of(function)};
    read_parameters(function, &signature);
    const cc_values group = metadata_of(function, "reqd_work_group_size");
    for (size_t d = 0; d < group.count && d < 3; d++)
        signature.required_group[d] = LLVMConstIntGetZExtValue(group.items[d]);
    const cc_values sub_group = metadata_of(function, "intel_reqd_sub_group_size");
    if (sub_group.count)
        signature.required_sub_group_size = (uint32_t)LLVMConstIntGetZExtValue(sub_group.items[0]);
    return signature;
}
