#!/usr/bin/env bash
# usage: main_job.sh PYTHON WHEEL
# Installs the wheel outside the checkout, and takes a copy of tools/example through check, fix and
# a verified build with it. Ends on "N passed, N failed".
set -euo pipefail

python=$1 wheel=$2
example=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../tools/example" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$example" "$work/example"
cd "$work/example"
export XDG_CACHE_HOME=$work/cache
cuarch=$work/venv/bin/cuarch
passed=0 failed=0

# expect STATUS PATTERN COMMAND...: the command exits with that status, and prints such a line.
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  if ((status == $1)) && grep -qE "$2" <<<"$output"; then
    passed=$((passed + 1))
  else
    failed=$((failed + 1))
    printf 'FAIL %s: expected status %s and /%s/, and got status %s and:\n%s\n' \
      "${*:3}" "$1" "$2" "$status" "$output"
  fi
}

"$python" -m venv "$work/venv"
expect 0 '^Successfully installed cuarch' "$work/venv/bin/pip" install --no-index "$wheel"
expect 1 'error: .*H100.*\[gpu-not-covered\]' "$cuarch" check
expect 0 '^verified for a100, rtx4090 and h100' "$cuarch" build --fix
expect 0 '^No findings' "$cuarch" check

# The example's findings need no Clang, so a source shows that the one inside works.
echo '__global__ void k() { asm volatile("cp.async.commit_group;"); }' >ampere.cu
expect 1 'error: .*\[unavailable-feature\]' "$cuarch" check ampere.cu -- -arch=sm_75

echo "$passed passed, $failed failed"
((failed == 0))
