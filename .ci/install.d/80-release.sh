# What each release built, from git history: the library for the API check in core/pom.xml, and a package to upgrade.
target=$PWD/.ci/tools/releases

# release COMMIT FILE MAVEN_OPTION...
release() {
  local kept=$target/${2##*/} work
  [ ! -f "$kept" ] || return 0
  work=$(mktemp -d)
  git archive "$1" | tar -x -C "$work"
  (cd "$work" && MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -q -Dquick -Dmaven.test.skip "${@:3}" package)
  install -D -m 644 "$work/$2" "$kept"
  rm -r "$work"
}

release c26d4fe core/target/cdigen-core-0.1.0.jar -pl core
release c218708 core/target/cdigen-core-0.2.0.jar -pl core
release c218708 cli/target/cdigen_0.2.0_all.deb -Pdist -Dmaven.javadoc.skip
