# The C libraries of the test hosts and images: musl, and the glibcs of CentOS 7 and of Red Hat 9 and 10.
apt-get install -y -qq --no-install-recommends musl-tools
for version in 2.17 2.34 2.39; do
  prefix=$PWD/.ci/tools/glibc-$version
  if [ ! -x "$prefix/x86_64-conda-linux-gnu/sysroot/sbin/ldconfig" ]; then
    rm -rf "$prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge --no-deps "sysroot_linux-64=$version"
  fi
done
