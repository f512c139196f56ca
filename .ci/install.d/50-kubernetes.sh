# A Kubernetes API server, its client and its store, in .ci/tools/kubernetes.
apt-get install -y -qq --no-install-recommends iproute2 openssl tar util-linux

target=$PWD/.ci/tools/kubernetes
if [ ! -x "$target/bin/kube-apiserver" ] || [ ! -x "$target/bin/kubectl" ] || [ ! -x "$target/bin/etcd" ]; then
  command -v micromamba >/dev/null || { echo "micromamba is needed to install kube-apiserver" >&2; exit 1; }
  rm -rf "$target"
  micromamba create -y -q -p "$target" -c conda-forge kubernetes-server=1.34 kubernetes-client=1.34 etcd
fi

# Helm, in .ci/tools/helm, and the plugins that give its chart's pods a network.
apt-get install -y -qq --no-install-recommends containernetworking-plugins
[ -x .ci/tools/helm/bin/helm ] || micromamba create -y -q -p "$PWD/.ci/tools/helm" -c conda-forge kubernetes-helm=4
