# cdi with its own Java and class cache, from the unpacked archive that holds this file.
{ runCommand, runtimeShell, coreutils, jre_headless }:
let
  archive = builtins.path { name = "cdigen-archive"; path = ../../..; };
in
assert builtins.pathExists ../../../lib/cdi.jar
  || throw "cdigen: import this file from the unpacked archive that `mvn package` makes, not from the sources";
runCommand "cdigen" { meta.mainProgram = "cdi"; } ''
  mkdir -p $out/share
  cp -r ${archive}/bin ${archive}/lib $out
  cp -r ${archive}/share/man ${archive}/share/bash-completion $out/share
  chmod -R u+w $out
  rm -rf $out/lib/runtime $out/lib/*.jsa
  ln -s ${jre_headless.home} $out/lib/runtime
  sed -i -e '1s|.*|#!${runtimeShell}|' -e '/^set -eu$/a PATH=${coreutils}/bin:$PATH' \
    $out/bin/cdi $out/lib/cache-classes

  # The cache records the jar's date, and the store will set that to 1.
  touch -d @1 $out/lib/cdi.jar
  $out/lib/cache-classes
''
