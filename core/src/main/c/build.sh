#!/bin/sh
# build.sh [DIRECTORY]: builds the hook, the runtime and the probe for both processors, by default over the copies that cdigen ships.
# With the compilers of Debian 12, the same sources always give the same bytes.
set -eu
export LC_ALL=C
sources=$(dirname "$0")
directory=${1:+$(realpath "$1")}
cd "$sources"

# build PROGRAM PACKAGE: the program's sources are in the directory of its name, and it ships in that Java package.
build() {
  for processor in x86_64 aarch64; do
    output=${directory:-../resources/dev/cdigen/internal/$2}/cdigen-$1-$processor
    # shellcheck disable=SC2046
    "$processor-linux-gnu-gcc-12" -std=gnu11 -Os -flto -flto-partition=one -frandom-seed=cdigen \
      -Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes -Wvla -Werror \
      -ffreestanding -fno-stack-protector -fstack-clash-protection -ftrivial-auto-var-init=zero \
      -fno-tree-loop-distribute-patterns -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-ident \
      -nostdlib -fPIE -static-pie -s -Wl,--build-id=none,-z,noexecstack,-z,norelro,--fatal-warnings \
      -I. -o "$output" $(find "$1" parse system -name '*.c' | sort)
    chmod 644 "$output"
    # The kernel puts the program at a random address, and no loader is there to adjust pointers.
    if "$processor-linux-gnu-readelf" --relocs "$output" | grep R_; then
      echo "$output has a pointer in its static data; set it at run time instead" >&2
      exit 1
    fi
  done
}

build hook generate
build runtime runtime
probe/build.sh ${directory:+"$directory"}
