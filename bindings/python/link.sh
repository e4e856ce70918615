#!/bin/bash
# link.sh SOURCES FOLDER [NAME FILE]...: fills FOLDER with links to the sources, and to each file.
set -euo pipefail
folder=$2
mkdir -p "$folder"
ln -sf "$1"/*.* "$folder"
shift 2
while (($# > 0)); do
    ln -sfr "$2" "$folder/$1"
    shift 2
done
find "$folder" -xtype l -delete
