#!/usr/bin/env bash
# A compiler launcher for pip's builds of this checkout's sources, or of a clone that equals them.
# It spells each path as the build in build/ does, so that ccache has the answer. ccache's base_dir
# cannot do that, since a precompiled header holds absolute paths.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
source=$(sed -n 's/^CMAKE_HOME_DIRECTORY:INTERNAL=//p' CMakeCache.txt)
CCACHE_SLOPPINESS=$(sed -n 's/.*"CCACHE_SLOPPINESS": "\(.*\)".*/\1/p' "$checkout/CMakePresets.json")
export CCACHE_SLOPPINESS
words=("${@//"$PWD"/"$source/build"}")
exec ccache "${words[@]//"$source"/"$checkout"}"
