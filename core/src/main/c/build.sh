#!/bin/sh
# build.sh [DIRECTORY]: builds the hook for both processors, by default over the copies that cdigen ships.
# With the compilers of Debian 12, the same sources always give the same bytes.
set -eu
export LC_ALL=C
sources=$(dirname "$0")
output=$(realpath "${1:-$sources/../resources/dev/cdigen/internal/generate}")
cd "$sources"

for processor in x86_64 aarch64; do
  hook=$output/cdigen-hook-$processor
  "$processor-linux-gnu-gcc-12" -std=gnu11 -Os -flto -flto-partition=one -frandom-seed=cdigen \
    -Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes -Wvla -Werror \
    -ffreestanding -fno-stack-protector -fstack-clash-protection -ftrivial-auto-var-init=zero \
    -fno-tree-loop-distribute-patterns -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-ident \
    -nostdlib -fPIE -static-pie -s -Wl,--build-id=none,-z,noexecstack,-z,norelro,--fatal-warnings \
    -I. -o "$hook" hook/*.c parse/*.c system/*.c
  chmod 644 "$hook"
  # The kernel puts the hook at a random address, and no loader is there to adjust pointers.
  if "$processor-linux-gnu-readelf" --relocs "$hook" | grep R_; then
    echo "$hook has a pointer in its static data; set it at run time instead" >&2
    exit 1
  fi
done
