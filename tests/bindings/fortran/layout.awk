# Reads the Fortran module, and writes a program in `language` (c or fortran) that prints each of
# its constants, and each struct's size and each field's place and size. The two must print the same.
function show(label, in_c, in_fortran) {
    if (language == "c")
        body = body sprintf("    printf(\"%s %%lld\\n\", (long long)(%s));\n", label, in_c)
    else
        body = body sprintf("print '(a, 1x, i0)', '%s', &\n %s\n", label, in_fortran)
}

/, parameter :: YOKE_/ { show($4, $4, "int(" $4 ", c_int64_t)") }
/^ *type, bind\(c\) :: / { struct = $4; sized = 0; next }
/^ *end type/ { struct = "" }

struct != "" && $3 != "handle" {
    field = $3
    sub(/\(.*/, "", field)
    variable = "a_" struct
    if (!sized++) {
        declarations = declarations "type(" struct "), target :: " variable "\n"
        show(struct, "sizeof(" struct ")", "c_sizeof(" variable ")")
    }
    show(struct "." field, "offsetof(" struct ", " field ")",
         "transfer(c_loc(" variable "%" field "), 0_c_size_t) - &\n transfer(c_loc(" variable "), 0_c_size_t)")
    show(struct "." field ".size", "sizeof((" struct " *)0)->" field, "c_sizeof(" variable "%" field ")")
}

END {
    if (language == "c")
        printf "#include <stdio.h>\n#include <yoke/mpi.h>\nint main(void) {\n%s}\n", body
    else
        printf "program layout\nuse yoke\nimplicit none\n%s%send program\n", declarations, body
}
