# podman 5 with its conmon, in .ci/tools/podman-5. Debian 12 has podman 4.
target=$PWD/.ci/tools/podman-5
if [ ! -x "$target/bin/podman" ]; then
  rm -rf "$target"
  micromamba create -q -y -p "$target" -c conda-forge podman=5.8
fi
