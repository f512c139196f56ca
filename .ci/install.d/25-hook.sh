# What rebuilds the merge hook, analyses it and runs it for aarch64, and the aarch64 and i386 loaders that judge it.
apt-get install -y -qq --no-install-recommends gcc-12 libc6-dev gcc-12-aarch64-linux-gnu linux-libc-dev-arm64-cross \
  cppcheck qemu-user-static strace libc6-arm64-cross libc6-i386-cross
