# Builds a CDI spec from a file that `cdi scan` wrote, with no GPU. A name that ends in .yaml gives YAML.
{ lib, runCommand, cdigen }:
{ snapshot, name ? "nvidia.json", options ? [ ] }:
runCommand name { } ''
  # Not straight to $out: the store holds other specs, which would count as conflicts.
  spec=spec/${lib.escapeShellArg name}
  ${cdigen}/bin/cdi generate --snapshot ${lib.escapeShellArg "${snapshot}"} --output "$spec" ${lib.escapeShellArgs options}
  cp "$spec" $out
''
