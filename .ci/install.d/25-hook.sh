# What rebuilds the merge hook for both processors, analyses it, and runs it for aarch64.
apt-get install -y -qq --no-install-recommends gcc-12 libc6-dev gcc-12-aarch64-linux-gnu linux-libc-dev-arm64-cross \
  cppcheck qemu-user-static
