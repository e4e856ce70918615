#!/bin/sh
# digest.sh FOLDER OUTPUT: writes a header with a checksum of the folder's files, if that changed.
set -eu
sum=$(cd "$1" && find . -type f | LC_ALL=C sort | xargs cat | sha256sum | cut -c1-32)
line="#define YK_COMPILER_DIGEST \"$sum\""
[ -f "$2" ] && [ "$(cat "$2")" = "$line" ] || echo "$line" >"$2"
