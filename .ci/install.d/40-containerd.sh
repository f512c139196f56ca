# containerd 1.6, 1.7 and 2.x, unpacked into .ci/tools/containerd/SUITE and not installed.
apt-get install -y -qq --no-install-recommends busybox-static curl iproute2 nix-bin runc strace

mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sed -n 1p)
for suite in bookworm trixie forky; do
  target=$PWD/.ci/tools/containerd/$suite
  [ -d "$target" ] && continue
  # An apt of its own, so that this machine's sources and packages stay as they are.
  work=$(mktemp -d)
  mkdir -p "$work/lists/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$work/sources.list"
  apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
    -o "Dir::State::Lists=$work/lists" -o Dir::State::Status=/dev/null -o "Dir::Cache=$work"
    -o Acquire::Languages=none -o APT::Sandbox::User=root)
  "${apt[@]}" update
  (cd "$work" && "${apt[@]}" download containerd)
  mkdir -p "$target.part"
  dpkg -x "$work"/containerd_*.deb "$target.part"
  mv "$target.part" "$target"
  rm -r "$work"
done
