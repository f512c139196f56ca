# The last release's library, built from git history, which the API check compares with.
release=c26d4fe

target=$PWD/.ci/tools/release
if [ ! -f "$target/$release" ]; then
  work=$(mktemp -d)
  git archive "$release" | tar -x -C "$work"
  (cd "$work" && mvn -B -q -Dquick -Dmaven.test.skip -pl core package)
  rm -rf "$target"
  mkdir -p "$target"
  cp "$work"/core/target/cdigen-core-*[0-9].jar "$target/cdigen-core.jar"
  touch "$target/$release"
  rm -r "$work"
fi
