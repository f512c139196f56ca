# This file stands at the top of the archive, beside the built jar.
{
  description = "cdigen: GPU containers with only NVIDIA's driver";

  # Only `packages` uses it. The module builds cdi with the system's own nixpkgs.
  inputs.nixpkgs.url = "github:NixOS/nixpkgs/nixos-26.05";

  outputs = { self, nixpkgs }:
    let
      packagesFor = system:
        let inherit (import ./share/cdigen/nix { pkgs = nixpkgs.legacyPackages.${system}; }) cdigen;
        in { inherit cdigen; default = cdigen; };
    in
    {
      nixosModules.default.imports = [ ./share/cdigen/nix/module.nix ];
      packages.aarch64-linux = packagesFor "aarch64-linux";
      packages.x86_64-linux = packagesFor "x86_64-linux";
    };
}
