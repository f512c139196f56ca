# qemu, and the Debian systems that it boots, in .ci/tools/vm/NAME: root, kernel, initrd and architecture.
apt-get install -y -qq --no-install-recommends cpio e2fsprogs kmod mmdebstrap qemu-system-arm qemu-system-x86 \
  util-linux xz-utils

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p)
base=base-files,busybox-static,coreutils,dash,findutils,grep,gzip,kmod,libc-bin,libstdc++6,mount,sed,systemd,tar,util-linux
dated=true
eval "$(apt-config shell dated Acquire::Check-Valid-Until/b)"

# guest NAME ARCHITECTURE SUITE PACKAGES. Packages are only unpacked, so any architecture will do.
guest() {
  local target=$PWD/.ci/tools/vm/$1
  [ "$(cat "$target/recipe" 2>/dev/null)" != "$* $base" ] || return 0
  rm -rf "$target"
  mkdir -p "$target"
  # mmdebstrap reads none of this machine's apt settings, of which one is needed for a frozen mirror.
  mmdebstrap --quiet --variant=extract --architectures="$2" --include="$base,linux-image-cloud-$2,$4" \
    --aptopt="Acquire::Check-Valid-Until $dated" \
    "$3" "$target/root" "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $3 main"
  rm -rf "$target"/root/usr/share/{doc,locale,man}
  find "$target"/root/{boot,usr/lib/modules} -name 'vmlinuz*' -type f -exec mv {} "$target/kernel" ';'
  initrd "$target/root" >"$target/initrd"
  echo "$2" >"$target/architecture"
  echo "$* $base" >"$target/recipe"
}

# Prints an initrd that mounts the disk and leaves, since runc cannot pivot from an initrd.
initrd() {
  local work release module
  work=$(mktemp -d)
  release=$(ls "$1/usr/lib/modules")
  depmod -b "$1" "$release"
  cp "$1/usr/bin/busybox" "$work"
  mkdir "$work/dev" "$work/disk"
  {
    echo '#!/busybox sh'
    modprobe -d "$1" -S "$release" --show-depends -a virtio_pci virtio_blk virtio_console crc32c ext4 |
      awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
      xz -dcf "$module" >"$work/$(basename "$module" .xz)"
      echo "/busybox insmod /$(basename "$module" .xz)"
    done
    echo '/busybox mount -t devtmpfs devtmpfs /dev'
    echo '/busybox mount -t ext4 /dev/vda /disk'
    echo 'exec /busybox switch_root /disk /usr/lib/systemd/systemd'
  } >"$work/init"
  chmod +x "$work/init"
  (cd "$work" && find . | cpio --quiet -o -H newc)
  rm -r "$work"
}

guest node amd64 trixie curl,runc
guest jetson arm64 trixie runc,zlib1g
guest docker-26 amd64 trixie docker.io,docker-cli,docker-compose
guest docker-28 amd64 forky docker.io,docker-cli,docker-compose
