# What the archive, the package, the units, the role and the Nix files are tried with.
apt-get install -y -qq --no-install-recommends ansible-core git man-db nix-bin python3-apt shellcheck systemd util-linux
apt-get install -y -qq --no-install-recommends apt-utils createrepo-c dnf lintian

# udevadm, unpacked and not installed, so that no udev daemon comes with it.
target=$PWD/.ci/tools/udev
if [ ! -d "$target" ]; then
  apt-get install -y -qq --no-install-recommends libkmod2
  work=$(mktemp -d)
  (cd "$work" && apt-get -qq -o APT::Sandbox::User=root download udev)
  mkdir -p "$target.part"
  dpkg -x "$work"/udev_*.deb "$target.part"
  mv "$target.part" "$target"
  rm -r "$work"
fi
