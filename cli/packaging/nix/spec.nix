# Builds a CDI spec from a file that `cdi scan` wrote, with no GPU. A name that ends in .yaml gives YAML.
{ lib, runCommand, cdigen }:
{ snapshot, name ? "nvidia.json", options ? [ ] }:
# The second output holds what `--loader merge` prepares. The spec refers to it, and so keeps it in the store.
runCommand name { outputs = [ "out" "prepared" ]; } ''
  # Not straight to $out: the store holds other specs, which would count as conflicts.
  spec=spec/${lib.escapeShellArg name}
  ${cdigen}/bin/cdi generate --snapshot ${lib.escapeShellArg "${snapshot}"} --output "$spec" \
    --prepared-dir "$prepared" ${lib.escapeShellArgs options}
  cp "$spec" $out
  mkdir -p "$prepared"
''
