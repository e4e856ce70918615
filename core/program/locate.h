/* Where yoke-cc is. */
#ifndef YK_LOCATE_H
#define YK_LOCATE_H

#include <limits.h>

/* YOKE_CC if it is set. Else the one that belongs with the file that holds this code, be that the
 * shared library or a program, installed or in its build tree. Else a name to look for on PATH. */
void yk_locate_helper(char path[PATH_MAX]);

#endif
