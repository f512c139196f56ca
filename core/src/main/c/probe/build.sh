#!/bin/sh
# build.sh [DIRECTORY]: builds the probe for both processors, by default over the copies that cdigen ships.
# It is linked with stand-ins for glibc that have no symbol versions, so that any release of glibc can run it.
set -eu
export LC_ALL=C
directory=${1:+$(realpath "$1")}
cd "$(dirname "$0")"
stubs=$(mktemp -d)
trap 'rm -r "$stubs"' EXIT

for processor in x86_64 aarch64; do
  compiler=$processor-linux-gnu-gcc-12
  output=${directory:-../../resources/dev/cdigen/internal/proof}/cdigen-probe-$processor
  # Before glibc 2.34, dlopen is in libdl, and a program that loads a threaded library needs libpthread.
  for library in libc.so.6 libdl.so.2 libpthread.so.0; do
    printf 'void %s(void) {}\n' dlopen dlsym dlerror dprintf _exit |
      "$compiler" -ffreestanding -nostdlib -shared -Wl,-soname,$library -o "$stubs/$library" -x c -
  done
  "$compiler" -std=gnu11 -Os -Wall -Wextra -Wconversion -Wshadow -Wvla -Werror \
    -ffreestanding -fno-stack-protector -fno-asynchronous-unwind-tables -fno-unwind-tables -fno-ident \
    -nostdlib -fPIE -pie -s -Wl,--build-id=none,-z,noexecstack,-z,norelro,--no-as-needed,--fatal-warnings \
    -o "$output" probe.c "$stubs"/lib*
  chmod 644 "$output"
done
