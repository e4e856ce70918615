#!/bin/sh
# embed.sh INPUT OUTPUT: writes the file's bytes and a NUL as a C initialiser list.
set -eu
{
    od -An -v -td1 "$1" | sed 's/[0-9][0-9]*/&,/g'
    echo 0
} >"$2"
