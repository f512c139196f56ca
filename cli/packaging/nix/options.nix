# The options of `cdi generate` for a NixOS configuration. Of an option that takes one value, the last use counts.
{ config, lib, pkgs }:
let
  inherit (config) hardware;
  each = option: builtins.concatMap (value: [ option "${value}" ]);

  # What the user told NVIDIA's module, whose own values go when it is off
  # (nixpkgs, nixos/modules/services/hardware/nvidia-container-toolkit/default.nix).
  toolkit = hardware.nvidia-container-toolkit or { };
  inherited =
    each "--optional-mount" (map (mount: "${mount.hostPath}:${mount.containerPath}") (toolkit.mounts or [ ]))
    ++ each "--csv.file" (toolkit.csv-files or [ ])
    ++ lib.optionals (toolkit.discovery-mode or "auto" != "auto") [ "--mode" toolkit.discovery-mode ]
    ++ lib.optionals (toolkit.device-name-strategy or "index" == "type-index")
      (each "--device-name-strategy" [ "index" "uuid" "type-index" ])
    ++ toolkit.extraArgs or [ ];

  given = inherited ++ config.services.cdigen.extraArgs;
  lacks = name: builtins.all (word: builtins.match "--${name}(=.*)?" word == null) given;

  # jetpack-nixos gives these only to NVIDIA's module (modules/nvidia-container-toolkit.nix, at 4d857d6).
  jetson = with pkgs.nvidia-jetpack;
    [ "--driver-root" "${containerDeps}" "--dev-root" "/" ]
    ++ lib.optionals (lacks "csv\\.file") (each "--csv.file" (map (name: "${l4tCsv}/${name}") l4tCsv.fileNames))
    # Images that were built with Nix look for the driver here.
    ++ each "--optional-mount"
      ([ "/run/opengl-driver" hardware.graphics.package l4t-core ] ++ hardware.graphics.extraPackages);

  # Without graphics there is no /run/opengl-driver.
  bareDriver = [ "--library-search-path" "${hardware.nvidia.package}/lib" ];
in
lib.optionals (hardware.nvidia-jetpack.enable or false && lacks "driver-root") jetson
++ lib.optionals (hardware.nvidia.enabled or false && !hardware.graphics.enable) bareDriver
++ given
