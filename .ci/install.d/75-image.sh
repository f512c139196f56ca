# What `mvn package -Pimage` takes from Debian for each processor, in .ci/tools: jmods-ARCH and image-ARCH.
apt-get install -y -qq --no-install-recommends mmdebstrap

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p)
dated=true
eval "$(apt-config shell dated Acquire::Check-Valid-Until/b)"

# unpack NAME ARCHITECTURE SUITE PACKAGES DIRECTORY: keeps one directory of the packages and their dependencies.
unpack() {
  local target=$PWD/.ci/tools/$1 work
  [ ! -d "$target" ] || return 0
  work=$(mktemp -d)
  mmdebstrap --quiet --variant=extract --architectures="$2" --include="$4" --aptopt="Acquire::Check-Valid-Until $dated" \
    "$3" "$work/root" "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $3 main"
  mkdir -p "$PWD/.ci/tools"
  mv "$work/root/$5" "$target"
  rm -r "$work"
}

for names in amd64:x86_64 arm64:aarch64; do
  debian=${names%:*} machine=${names#*:}
  # Debian 12's Java needs no newer C library than JetPack 6 has. Its kubectl is too old.
  unpack "jmods-$machine" "$debian" bookworm openjdk-17-jdk-headless "usr/lib/jvm/java-17-openjdk-$debian/jmods"
  unpack "image-$machine" "$debian" trixie busybox-static,kubectl,libstdc++6,zlib1g usr
done
