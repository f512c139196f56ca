# Builds a CDI spec from a file that `cdi scan` wrote, with no GPU. A name that ends in .yaml gives YAML.
{ lib, runCommand, cdigen }:
{ snapshot, name ? "nvidia.json", options ? [ ] }:
runCommand name { } ''
  ${cdigen}/bin/cdi generate --snapshot ${lib.escapeShellArg "${snapshot}"} --output $out ${lib.escapeShellArgs options}
''
