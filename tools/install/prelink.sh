#!/bin/sh
# prelink.sh ARCHIVE OBJECT OBJCOPY COMPILER...: joins the archive into one object in which only
# yoke_* is global, so that the static library's internal names cannot clash with a program's.
set -eu
archive=$1 object=$2 objcopy=$3
shift 3
"$@" -r -nostdlib -o "$object" -Wl,--whole-archive "$archive" -Wl,--no-whole-archive
"$objcopy" --wildcard --keep-global-symbol='yoke_*' "$object"
