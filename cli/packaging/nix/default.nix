# The package, and the function that builds a spec. The NixOS module is module.nix.
{ pkgs ? import <nixpkgs> { } }:
rec {
  cdigen = pkgs.callPackage ./package.nix { };
  buildSpec = pkgs.callPackage ./spec.nix { inherit cdigen; };
}
