# A NixOS module that does what cdi setup does elsewhere. podman, CRI-O and k3s need only the spec.
{ config, lib, pkgs, ... }:
let
  cfg = config.services.cdigen;
  shim = "io.containerd.runc.v2";
  # The spec mounts their sockets while those exist.
  daemons = [ "nvidia-fabricmanager" "nvidia-persistenced" ];
  flag = default: description: lib.mkOption { type = lib.types.bool; inherit default description; };
  # As JSON, a string is quoted as systemd wants; % and $ are systemd's own.
  unitWord = text: builtins.replaceStrings [ "%" "$" ] [ "%%" "$$" ] (builtins.toJSON text);
  cdi = "${cfg.package}/bin/cdi";
  withPluginOptions = unit: builtins.replaceStrings [ "/bin/mkdir" "/usr/bin/env cdi" "$CDIGEN_PLUGIN_OPTIONS" ]
    [ "${pkgs.coreutils}/bin/mkdir" cdi (toString (map unitWord cfg.devicePlugin.extraArgs)) ]
    (builtins.readFile (../systemd + "/${unit}"));
  # With nothing remembered, refresh picks the loader, the version and the directory as cdi setup does.
  # It can do that only for this host.
  readsAnotherHost = builtins.any (word: builtins.match "--(root|snapshot)(=.*)?" word != null) cfg.extraArgs;
  job = if readsAnotherHost then [ "generate" "--output" "/run/cdi/nvidia.json" ] else [ "refresh" ];
  # A unit that the other packages ship too, with the programs that its shell runs.
  shipped = name: builtins.replaceStrings [ "[Service]\n" ] [ "[Service]\nEnvironment=PATH=${programs}\n" ]
    (builtins.readFile (../systemd + "/${name}"));
  programs = "${pkgs.coreutils}/bin:${pkgs.gnugrep}/bin:${pkgs.gnused}/bin:/run/current-system/sw/bin";
  # The module oci-containers runs each container from a script, in which the generator cannot see a request.
  containers = map (name: "${config.virtualisation.oci-containers.backend}-${name}")
    (builtins.attrNames (config.virtualisation.oci-containers.containers or { }));
  # Docker offers --gpus if a program of this name is on its path, and never runs it.
  gpusFlag = pkgs.runCommand "cdigen-docker-gpus" { } ''
    mkdir -p $out/bin
    printf '#!/bin/sh\nexit 1\n' >$out/bin/nvidia-cdi-hook
    chmod +x $out/bin/nvidia-cdi-hook
  '';
in
{
  options.services.cdigen = {
    enable = flag false "Whether to write a CDI spec for the NVIDIA GPUs at boot.";
    package = lib.mkOption {
      type = lib.types.package;
      default = pkgs.callPackage ./package.nix { };
      defaultText = "the package that comes with this module";
      description = "The package that has `cdi`.";
    };
    extraArgs = lib.mkOption {
      type = lib.types.listOf lib.types.str;
      default = [ ];
      example = [ "--capabilities" "compute,utility" ];
      description = "More arguments for `cdi refresh`, which takes those of `cdi generate`.";
    };
    wait = lib.mkOption {
      type = lib.types.str;
      default = "30s";
      description = "How long to wait for a driver that is not ready.";
    };
    docker.enable = flag true "Whether to turn CDI on in Docker's settings, rootless too.";
    devicePlugin = {
      enable = flag false "Whether to offer the GPUs to the kubelet as `nvidia.com/gpu`.";
      extraArgs = lib.mkOption {
        type = lib.types.listOf lib.types.str;
        default = [ ];
        example = [ "--replicas" "4" ];
        description = "More arguments for `cdi kubernetes serve` and `cdi kubernetes monitor`.";
      };
    };
    containerd = {
      enable = flag true "Whether to turn CDI on in containerd's settings.";
      addRuntime = flag (cfg.devicePlugin.enable || pkgs ? nvidia-container-toolkit.tools)
        "Whether to add the runtime `nvidia` too. With the device plugin it is plain runc." // {
        defaultText = "whether the device plugin is enabled or `pkgs` has NVIDIA's runtime";
      };
      setAsDefault = flag false "Whether `nvidia` is the runtime of every pod that names none.";
      systemdCgroup = flag true "The cgroup driver of `nvidia`, which must agree with runc and the kubelet.";
    };
  };

  config = lib.mkIf cfg.enable {
    assertions = [
      {
        assertion = !(config.hardware.nvidia-container-toolkit.enable or false);
        message = "services.cdigen and hardware.nvidia-container-toolkit both define nvidia.com/gpu in /run/cdi, "
          + "and engines would drop both. Disable one.";
      }
      {
        assertion = cfg.containerd.setAsDefault -> cfg.containerd.enable && cfg.containerd.addRuntime;
        message = "services.cdigen.containerd.setAsDefault needs containerd.enable and containerd.addRuntime.";
      }
    ];

    environment.systemPackages = [ cfg.package ];

    systemd.services.cdigen = {
      description = "Write the CDI spec for NVIDIA GPUs";
      wantedBy = [ "multi-user.target" ];
      wants = [ "cdigen-nodes.service" ];
      after = [ "cdigen-nodes.service" "nvpmodel.service" ] ++ map (name: "${name}.service") daemons;
      before = map (name: "${name}.service")
        ([ "containerd" "crio" "docker" "k3s" "kubelet" "podman-restart" "rke2-agent" "rke2-server" ] ++ containers);
      path = [ "/run/current-system/sw" ];
      startLimitIntervalSec = 0;
      serviceConfig.Type = "oneshot";
      script = ''
        rm -f /run/cdigen.trigger
        # Device nodes are made on first use.
        if command -v nvidia-modprobe >/dev/null; then timeout 30 nvidia-modprobe -c0 -u || true; fi
        if command -v nvidia-smi >/dev/null; then timeout 30 nvidia-smi -L || true; fi
        if command -v nvidia-modprobe >/dev/null; then
          timeout 30 nvidia-modprobe -m || true
          for file in /proc/driver/nvidia/capabilities/gpu*/mig/gi*/{,ci*/}access; do
            [ ! -e "$file" ] || timeout 30 nvidia-modprobe -f "$file" || true
          done
        fi
        # cdigen.path watches nothing during a run, so it misses a daemon that restarts then.
        sockets=$(echo /run/nvidia-*/socket /tmp/nvidia-mp[s])
        trap '[ "$sockets" = "$(echo /run/nvidia-*/socket /tmp/nvidia-mp[s])" ] || touch /run/cdigen.trigger' EXIT
        ${lib.escapeShellArgs ([ cdi ] ++ job ++ [ "--wait" cfg.wait ] ++ cfg.extraArgs)}
      '';
    };

    systemd.paths.cdigen = {
      wantedBy = [ "multi-user.target" ];
      wants = [ "cdigen-poll.service" ];
      pathConfig.PathExists = "/run/cdigen.trigger";
      pathConfig.PathChanged = map (name: "/run/${name}/socket") daemons ++ [ "/tmp/nvidia-mps" ];
    };

    systemd.generators.cdigen-generator = pkgs.writeShellScript "cdigen-generator"
      ("PATH=${programs}\n" + builtins.readFile ../generator/cdigen-generator);

    systemd.tmpfiles.rules = [ (builtins.readFile ../tmpfiles/cdigen.conf) ];

    systemd.units = {
      "cdigen-nodes.service".text = shipped "cdigen-nodes.service";
      "cdigen-poll.service".text = shipped "cdigen-poll.service";
      "cdigen-device-plugin.service" = lib.mkIf cfg.devicePlugin.enable {
        wantedBy = [ "multi-user.target" ];
        text = withPluginOptions "cdigen-device-plugin.service";
      };
      # NixOS has no undo, so the labels go when the unit stops.
      "cdigen-gpu-monitor.service" = lib.mkIf cfg.devicePlugin.enable {
        text = withPluginOptions "cdigen-gpu-monitor.service" + ''
          ExecStopPost=-${pkgs.coreutils}/bin/rm -f /etc/kubernetes/node-feature-discovery/features.d/cdigen
        '';
      };
    };

    services.udev.extraRules =
      builtins.replaceStrings [ "/bin/touch" ] [ "${pkgs.coreutils}/bin/touch" ]
        (builtins.readFile ../udev/90-cdigen.rules);

    virtualisation.docker = lib.mkIf cfg.docker.enable {
      daemon.settings.features.cdi = lib.mkDefault true;
      rootless.daemon.settings.features.cdi = lib.mkDefault true;
    };

    # Last on the path, so that NVIDIA's own program wins.
    systemd.services.docker = lib.mkIf (cfg.docker.enable && config.virtualisation.docker.enable or false) {
      path = lib.mkAfter [ gpusFlag ];
    };

    virtualisation.containerd.settings = lib.mkIf cfg.containerd.enable {
      plugins."io.containerd.grpc.v1.cri" = {
        enable_cdi = true;
        containerd = lib.mkIf cfg.containerd.addRuntime {
          default_runtime_name = lib.mkIf cfg.containerd.setAsDefault "nvidia";
          # On containerd 1.x the built-in runc goes as soon as the config defines any runtime.
          runtimes.runc.runtime_type = lib.mkDefault shim;
          runtimes.nvidia = {
            runtime_type = shim;
            options.BinaryName = lib.mkDefault (
              if cfg.devicePlugin.enable then "runc"
              else "${pkgs.nvidia-container-toolkit.tools}/bin/nvidia-container-runtime.cdi");
            options.SystemdCgroup = cfg.containerd.systemdCgroup;
          };
        };
      };
    };
  };
}
