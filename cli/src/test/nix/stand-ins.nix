# As much of nixpkgs and NixOS as cdigen's Nix files use, made from this machine's own shell and Java.
{ javaHome, system ? builtins.currentSystem }:
rec {
  lib = rec {
    escapeShellArg = text: "'${builtins.replaceStrings [ "'" ] [ "'\\''" ] text}'";
    escapeShellArgs = texts: builtins.concatStringsSep " " (map escapeShellArg texts);
    optionals = condition: list: if condition then list else [ ];
    optionalAttrs = condition: set: if condition then set else { };
    optionalString = condition: text: if condition then text else "";
    versionOlder = one: other: builtins.compareVersions one other < 0;
    mkOption = option: option // { isOption = true; };
    mkIf = condition: content: { inherit condition content; };
    mkDefault = value: value;
    mkAfter = value: value;
    types = { bool = null; str = null; package = null; listOf = _: null; };
  };

  pkgs = {
    inherit lib system;
    runtimeShell = "/bin/sh";
    coreutils = "/usr";
    gnugrep = "/usr";
    gnused = "/usr";
    writeShellScript = builtins.toFile;
    jre_headless.home = javaHome;
    runc = "/usr";
    runCommand = name: attributes: script: derivation {
      inherit name system;
      outputs = attributes.outputs or [ "out" ];
      builder = "/bin/bash";
      # The shell must outlive the last command: Nix kills a builder that closes its output first, as cp does.
      args = [ "-euc" "${script}\nexit" ];
      PATH = "/usr/bin";
    };
    callPackage = file: given:
      let function = import file;
      in function (builtins.intersectAttrs (builtins.functionArgs function) pkgs // given);
  };

  # Returns what one module defines when `settings` are the only other definitions.
  evaluate = evaluateWith pkgs;
  evaluateWith = pkgs: file: settings:
    let
      module = import file { inherit config lib pkgs; };
      config = withDefaults module.options ({ hardware = { }; } // settings);
      withDefaults = options: given: given // builtins.mapAttrs
        (name: option:
          if option ? isOption then given.${name} or option.default else withDefaults option (given.${name} or { }))
        options;
      resolve = value:
        if value ? condition then resolve value.content
        else if builtins.isAttrs value then
          builtins.mapAttrs (_: resolve)
            (removeAttrs value (builtins.filter (name: !(value.${name}.condition or true)) (builtins.attrNames value)))
        else value;
    in
    (resolve { inherit (module) config; }).config or { };
}
