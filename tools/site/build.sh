#!/bin/bash
# build.sh FOLDER: makes FOLDER/site from the project's pages, headers and Python package. It fails
# on a link to a page, heading or picture that does not exist.
set -euo pipefail
rm -rf "$1"
mkdir -p "$1/pages"
folder=$(realpath "$1")
cd "$(dirname "$0")/../.."

# The pages keep their places, so that a link means the same here as in the repository.
cp -r ./*.md docs examples tools/site/api "$folder/pages"
SITE_PAGES=$folder/pages doxygen tools/site/Doxyfile
SITE_PAGES=$folder/pages SITE_OUTPUT=$folder/site \
    mkdocs build --strict --config-file tools/site/mkdocs.yml 2>&1 | sed '/^INFO/d'
