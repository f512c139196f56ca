# shellcheck shell=sh disable=SC2034
# Given $lib, sets $java to a Java 17 or later, and $cache to the class cache for it, or to nothing.

fail() {
  printf 'cdi: %s\n' "$1" >&2
  exit 1
}

# Sets $version to that of the program $1, and succeeds if it is new enough. A release file saves starting it.
is_recent() {
  version=
  real=$1
  [ ! -h "$real" ] || real=$(readlink -f -- "$real")
  if [ -r "${real%/*}/../release" ]; then
    while IFS='="' read -r key _ value _; do
      if [ "$key" = JAVA_VERSION ]; then
        version=$value
        break
      fi
    done <"${real%/*}/../release"
  fi
  if [ -z "$version" ]; then
    version=$("$1" -version 2>&1 </dev/null) || :
    version=${version#* version \"}
    version=${version%%\"*}
  fi
  case $version in
    [!0-9]* | *[!0-9A-Za-z._+-]* | '') version=unknown && return 1 ;;
  esac
  [ "${version%%[!0-9]*}" -ge 17 ]
}

# Takes $1 if it will do, and otherwise remembers the first reason why not.
take() {
  java=$1
  [ -f "$java" ] && [ -x "$java" ] || return 1
  is_recent "$java" && return
  problem=${problem:-"$java is version $version"}
  return 1
}

take_from_path() {
  rest=${PATH-}:
  while [ -n "$rest" ]; do
    # A relative entry would let the working directory choose what root runs.
    case $rest in /*) take "${rest%%:*}/java" && return ;; esac
    rest=${rest#*:}
  done
  return 1
}

# Ubuntu 22.04, and so JetPack 6, can have Java 17 installed while java is still 11.
take_installed() {
  for candidate in /usr/lib/jvm/*/bin/java; do
    take "$candidate" && return
  done
  return 1
}

# The JVM announces these and obeys them; and it takes the encoding of arguments and file names from the locale.
unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS _JAVA_LAUNCHER_DEBUG
export LC_ALL=C.UTF-8

case $lib in
  /*) ;;
  *) lib=$PWD/$lib ;;
esac
case $lib in
  *:*) fail "Java cannot load $lib/cdi.jar; move cdigen to a path with no colon" ;;
esac

problem=
if [ -e "$lib/runtime" ]; then
  take "$lib/runtime/bin/java" || fail "the bundled $java cannot be run; unpack cdigen again"
elif [ -n "${JAVA_HOME-}" ]; then
  take "$JAVA_HOME/bin/java" ||
    fail "needs Java 17 or later, and ${problem:-there is no $java}; correct JAVA_HOME or unset it"
else
  take_from_path || take_installed ||
    fail "needs Java 17 or later, and ${problem:-found none}; install openjdk-17-jre-headless or set JAVA_HOME"
fi

# Java tells jars apart by size and date alone, and a reproducible build fixes the date.
read -r build <"$lib/build-id"
stem=$lib/cdi-$build-java-$version
# The name ends in the size, since Java 17 crashes on a cache that was cut short.
cache=
for file in "$stem"-*.jsa; do
  if [ -f "$file" ] && { [ "$file" = "$stem-$(wc -c <"$file").jsa" ]; } 2>/dev/null; then
    cache=$file
  fi
done
