# A NixOS module that does what cdi setup does elsewhere.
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
  hasOption = names: builtins.any (word: builtins.match "--(${names})(=.*)?" word != null) cfg.extraArgs;
  # With nothing remembered, refresh picks the loader, the version and the directory as cdi setup does.
  # It can do that only for this host.
  readsAnotherHost = hasOption "root|snapshot";
  job = if readsAnotherHost then [ "generate" "--output" "/run/cdi/nvidia.json" ] else [ "refresh" ];
  # A unit that the other packages ship too, with the programs that its shell runs.
  shipped = name: builtins.replaceStrings [ "[Service]\n" ] [ "[Service]\nEnvironment=PATH=${programs}\n" ]
    (builtins.readFile (../systemd + "/${name}"));
  programs = "${pkgs.coreutils}/bin:${pkgs.gnugrep}/bin:${pkgs.gnused}/bin:/run/current-system/sw/bin";
  # The module oci-containers runs each container from a script, in which the generator cannot see a request.
  containers = map (name: "${config.virtualisation.oci-containers.backend}-${name}")
    (builtins.attrNames (config.virtualisation.oci-containers.containers or { }));
  # jetpack-nixos gives these only to NVIDIA's module (modules/nvidia-container-toolkit.nix, at 53443392).
  isJetson = config.hardware.nvidia-jetpack.enable or false;
  jetsonArgs = with pkgs.nvidia-jetpack;
    lib.optionals (isJetson && !hasOption "root|snapshot|driver-root") (
      [ "--driver-root" "${containerDeps}" ]
      ++ lib.optionals (!hasOption "dev-root") [ "--dev-root" "/" ]
      ++ lib.optionals (!hasOption "csv\\.file")
        (builtins.concatMap (name: [ "--csv.file" "${l4tCsv}/${name}" ]) l4tCsv.fileNames));

  # cdi looks for its runtime here too. A unit's `path` adds /bin.
  runtimeHome = "/run/cdigen-runtime";
  runtime = "${runtimeHome}/bin/nvidia-container-runtime";
  docker = config.virtualisation.docker or { };
  serves = daemon: cfg.docker.enable && daemon.enable or false;
  # From 29.2 Docker sends --gpus through CDI. Before, it adds a hook, which our runc takes as the request.
  addsHook = daemon: serves daemon && lib.versionOlder daemon.package.version "29.2";
  runtimeNames = [ "nvidia-container-runtime" "nvidia-cdi-hook" ]
    ++ lib.optionals (addsHook docker || addsHook (docker.rootless or { })) [ "runc" "nvidia-container-runtime-hook" ];
  installRuntime = [ cdi "runtime" "install" ] ++ lib.optionals cfg.trustPods [ "--trust-pods" ]
    ++ builtins.concatMap (name: [ "--program" "${runtimeHome}/bin/${name}" ]) runtimeNames;
  # Nothing can precede the real runc on dockerd's PATH (nixpkgs, pkgs/applications/virtualization/docker/default.nix),
  # so ours is the default runtime. A container keeps that name. From 25 it can be one that Docker also has built in
  # (moby, daemon/runtime_unix.go), so the container still starts once this module is off.
  dockerSettings = daemon:
    let name = if lib.versionOlder daemon.package.version "25" then "cdigen" else shim; in
    {
      features.cdi = lib.mkDefault true;
      default-runtime = lib.mkIf (addsHook daemon) (lib.mkDefault name);
      runtimes = { nvidia.path = lib.mkDefault runtime; }
        // lib.optionalAttrs (addsHook daemon) { ${name}.path = "${runtimeHome}/bin/runc"; };
    };
  hasPodman = config.virtualisation.podman.enable or false;
  # Last, so that NVIDIA's own programs win.
  findsRuntime = condition: lib.mkIf condition { path = lib.mkAfter [ runtimeHome ]; };
in
{
  options.services.cdigen = {
    enable = flag false "Whether to write a CDI spec for the NVIDIA GPUs at boot, and give the engines cdigen's runtime.";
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
    trustPods = flag false "Whether any pod gets the GPUs that it names, allocated or not. For a cluster with one user.";
    docker.enable = flag true "Whether to give Docker CDI, `--gpus` and the runtime `nvidia`, rootless too.";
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
      addRuntime = flag true "Whether to add the runtime `nvidia` too.";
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

    # That makes /run/opengl-driver, where the driver's libraries are.
    hardware.graphics.enable = lib.mkDefault true;

    # conmon may call the runtime without podman's PATH.
    environment.systemPackages = [ cfg.package ] ++ lib.optionals hasPodman [ pkgs.runc ];

    systemd.services.cdigen = {
      description = "Write the CDI spec for NVIDIA GPUs";
      # A switch may start these engines before the target, and they need the runtime by then.
      wantedBy = [ "multi-user.target" "containerd.service" "docker.service" "k3s.service" ];
      wants = [ "cdigen-nodes.service" ] ++ lib.optionals isJetson [ "modprobe@nvgpu.service" ];
      after = map (name: "${name}.service") ([ "cdigen-nodes" "modprobe@nvgpu" "nvpmodel" ] ++ daemons);
      before = map (name: "${name}.service")
        ([ "containerd" "crio" "docker" "k3s" "kubelet" "podman-restart" "rke2-agent" "rke2-server" ] ++ containers);
      path = [ "/run/current-system/sw" ];
      startLimitIntervalSec = 0;
      serviceConfig.Type = "oneshot";
      script = ''
        rm -f /run/cdigen.trigger
        # This comes first, so that containers with no GPU start even if the driver does not.
        ${lib.escapeShellArgs installRuntime}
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
        ${lib.escapeShellArgs ([ cdi ] ++ job ++ [ "--wait" cfg.wait ] ++ jetsonArgs ++ cfg.extraArgs)}
        ${lib.optionalString readsAnotherHost (lib.escapeShellArgs installRuntime)}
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

    systemd.tmpfiles.rules = [ (builtins.readFile ../tmpfiles/cdigen.conf) "d ${runtimeHome} 0755 root root -" ];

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
      daemon.settings = dockerSettings docker;
      rootless.daemon.settings = dockerSettings (docker.rootless or { });
    };

    # Docker offers --gpus, and k3s the handler nvidia, if they find a program of NVIDIA's name as they start.
    systemd.services.docker = findsRuntime (serves docker);
    systemd.user.services.docker = findsRuntime (serves (docker.rootless or { }));
    systemd.services.k3s = findsRuntime (config.services.k3s.enable or false);

    virtualisation.containers.containersConf.settings = lib.mkIf hasPodman {
      engine.runtimes.nvidia = lib.mkDefault [ runtime ];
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
            options.BinaryName = lib.mkDefault runtime;
            options.SystemdCgroup = cfg.containerd.systemdCgroup;
          };
        };
      };
    };
  };
}
