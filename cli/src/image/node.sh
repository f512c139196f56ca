# shellcheck shell=sh
# node.sh IMAGE set-up NAMESPACE RELEASE [PLUGIN_OPTION...]
# node.sh IMAGE deselect NAMESPACE RELEASE DELAY
# node.sh IMAGE uninstall NAMESPACE RELEASE
# What the Helm chart does on a node. It installs the archive and runs cdi setup. The units do the rest, so a node boots
# without the chart's pods.
set -eu
umask 022

image=$1 action=$2 namespace=$3 release=$4
shift 4

home=/opt/cdigen-chart
units=/etc/systemd/system
plugin=cdigen-device-plugin.service
monitor=cdigen-gpu-monitor.service
features=/etc/kubernetes/node-feature-discovery/features.d
# The chart selects by these labels the nodes that a release has to undo.
claim="cdigen.dev/namespace=$namespace
cdigen.dev/release=$release"
claim_file=$features/cdigen-chart
# What is here outlasts the setup container's restarts, and ends with its pod.
pod=$image/pod
# The action of the same name creates each marker, and the release's next set-up removes both.
deselected=/run/cdigen-chart.$namespace.$release.deselected
uninstalled=/run/cdigen-chart.$namespace.$release.uninstalled
log=cdigen-chart-log.service
pipe=/run/cdigen-chart/pipe

fail() {
  printf 'cdi: %s\n' "$1" >&2
  exit 1
}

# A pod that is being replaced may still be at work.
locked() {
  (
    flock 9
    "$@"
  ) 9>/run/cdigen-chart.lock
}

# The PCI bus shows a GPU whose driver is not loaded yet. 0x10de is NVIDIA, and class 03 a display controller.
has_gpu() {
  for sign in /proc/driver/nvidia/gpus/* /etc/nv_tegra_release /dev/dxg; do
    [ ! -e "$sign" ] || return 0
  done
  grep -lsx 0x10de /sys/bus/pci/devices/*/vendor | sed 's/vendor$/class/' | xargs -r cat | grep -q ^0x03
}

holds() {
  [ -f "$1" ] && [ "$(cat "$1")" = "$2" ]
}

write() {
  mkdir -p "${1%/*}"
  # Neither systemd nor Node Feature Discovery reads a hidden file.
  printf '%s\n' "$2" >"${1%/*}/.cdigen-draft"
  mv "${1%/*}/.cdigen-draft" "$1"
}

require_suitable_node() {
  [ -d /run/systemd/system ] || fail "this node has no systemd; leave it out with the chart's nodeSelector"
  other=$(command -v cdi) || return 0
  [ "$(readlink -f "$other")" = "$(readlink -f $home/bin/cdi)" ] ||
    fail "this node has its own cdigen, $other; remove that, or leave the node out with the chart's nodeSelector"
}

# A node that the other release has deselected may be taken, so a move between pools needs no undo.
require_no_other_release() {
  [ -f $claim_file ] && ! holds $claim_file "$claim" || return 0
  owner=$(cut -d= -f2 $claim_file | paste -sd.)
  [ -e "/run/cdigen-chart.$owner.deselected" ] ||
    fail "the release ${owner#*.} in the namespace ${owner%%.*} has this node; change a nodeSelector so that only \
one release selects it. If that release no longer exists, install it again and uninstall it."
}

# The old copy gives way only to one that is whole, and whose Java runs with the node's C library.
install_archive() {
  rm -rf $home.new $home.old
  mkdir -p ${home%/*}
  cp -R "$image/opt/cdigen" $home.new
  if ! $home.new/lib/runtime/bin/java -version >/dev/null 2>&1; then
    $home.new/lib/runtime/bin/java -version || rm -r $home.new
    fail "the image's Java does not run on this node, which needs glibc 2.34 or later, libstdc++ and zlib"
  fi
  [ ! -e $home/passed ] || : >$home.new/passed
  [ ! -e $home/options ] || cp $home/options $home.new
  sync -f $home.new
  [ ! -d $home ] || mv $home $home.old
  mv $home.new $home
  rm -rf $home.old
  $home/lib/cache-classes || :
}

# Prints what changes when an engine is stopped or restarted.
engine_runs() {
  systemctl show --property InvocationID containerd crio docker k3s k3s-agent rke2-agent rke2-server
}

# The kubelet would try again for ever, and each try takes an engine that rejects its new config down twice.
run_setup() {
  runs=$(engine_runs)
  if said=$($home/bin/cdi setup --kubernetes --restart 2>&1); then
    printf '%s\n' "$said"
    return
  fi
  case $said in
    *'[service-failed]'*) [ "$runs" = "$(engine_runs)" ] || printf '%s\n' "$said" >"$pod/failure" ;;
  esac
  printf '%s\n' "$said" >&2
  exit 1
}

set_up() {
  if [ -e "$pod/failure" ]; then
    cat "$pod/failure" >&2
    fail "the engine is not restarted again; fix the error above, and delete this pod"
  fi
  # Helm deletes the setup pods only after the undo, and one may start in between. Its directory's time says
  # whether the pod was created after the uninstall.
  [ ! -e "$uninstalled" ] || [ -n "$(find "$pod" -prune -newer "$uninstalled")" ] ||
    fail "this node has been undone; to set it up again, delete this pod"
  rm -f "$uninstalled" "$deselected"
  require_suitable_node
  require_no_other_release
  write $claim_file "$claim"
  build=$(cat "$image/opt/cdigen/image-id")
  holds $home/image-id "$build" || install_archive
  if ! holds $home/running "$*"; then
    # A later EnvironmentFile overrides /etc/default/cdigen, where Environment would not (systemd.exec(5)).
    write $home/options "CDIGEN_PLUGIN_OPTIONS=$*"
    for unit in $plugin $monitor; do
      write "$units/$unit.d/chart.conf" "$(printf '[Service]\nEnvironmentFile=-%s' $home/options)"
    done
    if systemctl -q is-active $plugin; then
      systemctl daemon-reload
      systemctl restart $plugin
    fi
    write $home/running "$*"
  fi
  # Setup ends by trying the GPUs. Once that has passed, one that is busy or faulty must not hold up a rollout.
  if [ ! -e $home/passed ] || ! $home/bin/cdi setup --kubernetes --restart --check; then
    run_setup
    : >$home/passed
  fi
}

# The pod shows the units' logs with no privilege. The writer waits for it to open the pipe, so nothing piles up.
forward_logs() {
  mkdir -p ${pipe%/*}
  [ -p $pipe ] || mkfifo -m 600 $pipe
  chown 64913 $pipe
  systemctl -q is-active $log ||
    systemd-run --quiet --collect --unit $log --property Restart=always --property StartLimitIntervalSec=0 \
      sh -c "exec journalctl --follow --lines 50 --unit cdigen.service --unit $plugin --unit $monitor >$pipe"
}

undo() {
  # Another release may have the node.
  holds $claim_file "$claim" || return 0
  if [ ! -d $home ] || said=$($home/bin/cdi setup --undo --restart 2>&1); then
    printf '%s\n' "${said-}"
    rm -rf $home $home.new $home.old $units/$plugin.d/chart.conf $units/$monitor.d/chart.conf
    rmdir $units/$plugin.d $units/$monitor.d 2>/dev/null || :
  else
    printf '%s\n' "$said" >&2
    case $said in
      *'[runtime-in-use]'*) keep_runtime ;;
      *) exit 1 ;;
    esac
  fi
  systemctl stop $log 2>/dev/null || :
  rm -f $pipe $claim_file
}

undo_if_still_deselected() {
  [ ! -e "$deselected" ] || undo
}

# Pods of the RuntimeClass could be neither entered nor stopped without the runtime, so only the offer ends.
keep_runtime() {
  systemctl stop $plugin $monitor
  rm -rf $units/multi-user.target.wants/$plugin /run/cdigen-gpu-monitor $features/cdigen
  echo "stopped the device plugin; the rest stays until the chart is installed and uninstalled again"
}

case $action in
  set-up)
    if has_gpu; then
      locked set_up "$@"
    else
      echo "this node has no NVIDIA GPU, and is left alone until it boots with one"
    fi
    [ ! -f $claim_file ] || forward_logs
    ;;
  deselect)
    : >"$deselected"
    sleep "$1"
    locked undo_if_still_deselected
    ;;
  uninstall)
    : >"$uninstalled"
    locked undo
    ;;
  *) fail "unknown action $action; use set-up, deselect or uninstall" ;;
esac
