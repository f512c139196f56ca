# Each release's library, built from git history, which the API check in core/pom.xml compares with.
target=$PWD/.ci/tools/releases

# release VERSION COMMIT
release() {
  local jar=cdigen-core-$1.jar work
  [ ! -f "$target/$jar" ] || return 0
  work=$(mktemp -d)
  git archive "$2" | tar -x -C "$work"
  (cd "$work" && MAVEN_OPTS=-XX:TieredStopAtLevel=1 mvn -B -q -Dquick -Dmaven.test.skip -pl core package)
  install -D -m 644 "$work/core/target/$jar" "$target/$jar"
  rm -r "$work"
}

release 0.1.0 c26d4fe
release 0.2.0 c218708
