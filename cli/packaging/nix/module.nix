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
  specOptions = import ./options.nix { inherit config lib pkgs; };
  # With nothing remembered, refresh picks the loader, the version and the directory as cdi setup does.
  # It can do that only for this host.
  readsAnotherHost = builtins.any (word: builtins.match "--(root|snapshot)(=.*)?" word != null) cfg.extraArgs;
  job = if readsAnotherHost then [ "generate" "--output" "/run/cdi/nvidia.json" ] ++ cfg.extraArgs else [ "refresh" ];
  quoted = text: "\"${builtins.replaceStrings [ "\\" "\"" ] [ "\\\\" "\\\"" ] text}\"";
  # A unit that the other packages ship too, with the programs that its shell runs.
  shipped = name: builtins.replaceStrings [ "[Service]\n" ] [ "[Service]\nEnvironment=PATH=${programs}\n" ]
    (builtins.readFile (../systemd + "/${name}"));
  programs = "${pkgs.coreutils}/bin:${pkgs.gnugrep}/bin:${pkgs.gnused}/bin:/run/current-system/sw/bin";
  # The module oci-containers runs each container from a script, in which the generator cannot see a request.
  containers = map (name: "${config.virtualisation.oci-containers.backend}-${name}")
    (builtins.attrNames (config.virtualisation.oci-containers.containers or { }));
  isJetson = config.hardware.nvidia-jetpack.enable or false;
  engines = [ "containerd" "crio" "docker" "k3s" "rke2-agent" "rke2-server" ];
  services = map (name: "${name}.service");
  toolkit = config.hardware.nvidia-container-toolkit or { };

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
  # k3s and RKE2 define the handler nvidia if they find the runtime as they start. nixpkgs's guide has users define it in
  # a template (pkgs/applications/networking/cluster/k3s/docs/examples/NVIDIA.md), and containerd refuses a second one.
  definesHandler = name: condition: lib.mkIf condition {
    path = lib.mkAfter [ "${runtimeHome}/${name}" ];
    preStart = ''
      if grep -Eqs '^\s*\[.*\.runtimes\.\W?nvidia\W?[].]' /var/lib/rancher/${name}/agent/etc/containerd/*.tmpl; then
        rm -f ${runtimeHome}/${name}
      else
        ln -sfn . ${runtimeHome}/${name}
      fi
    '';
  };
  runsRke2 = role: config.services.rke2.enable or false && config.services.rke2.role == role;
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
      description = "Options of `cdi generate` for the spec.";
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
        assertion = !(toolkit.enable or false);
        message = "services.cdigen and hardware.nvidia-container-toolkit both define nvidia.com/gpu in /run/cdi, "
          + "and engines would drop both. Disable one. Docker's and podman's enableNvidia turn the second on too.";
      }
      {
        assertion = cfg.containerd.setAsDefault -> cfg.containerd.enable && cfg.containerd.addRuntime;
        message = "services.cdigen.containerd.setAsDefault needs containerd.enable and containerd.addRuntime.";
      }
    ];

    warnings = map
      (mount: "services.cdigen mounts ${mount.hostPath} read-only. Have the container mount it, to write there.")
      (builtins.filter (mount: !builtins.elem "ro" mount.mountOptions) (toolkit.mounts or [ ]));

    # The doctor and the device plugin read the options here too.
    environment.etc."default/cdigen" = lib.mkIf (specOptions != [ ] && !readsAnotherHost) {
      text = "CDIGEN_OPTIONS=${quoted (toString (map quoted specOptions))}\n";
    };

    # That makes /run/opengl-driver, where the driver's libraries are.
    hardware.graphics.enable = lib.mkDefault true;

    # conmon may call the runtime without podman's PATH.
    environment.systemPackages = [ cfg.package ] ++ lib.optionals hasPodman [ pkgs.runc ];

    systemd.services.cdigen-runtime = {
      description = "Install cdigen's container runtime";
      wantedBy = [ "multi-user.target" ];
      wants = [ "cdigen.service" ];
      # A login starts rootless Docker, which needs the runtime at once. It should not wait for the driver.
      before = [ "cdigen.service" "systemd-user-sessions.service" ];
      # cdigen.service renews the runtime. The old spec must outlast a switch to a driver that is not loaded yet.
      restartIfChanged = false;
      serviceConfig = { Type = "oneshot"; RemainAfterExit = true; };
      script = lib.escapeShellArgs installRuntime;
      # After a switch back to NVIDIA's module, engines would drop its devices along with ours.
      preStop = "rm -f /run/cdi/nvidia.json /run/cdi/cdigen-*";
    };

    systemd.services.cdigen = {
      description = "Write the CDI spec for NVIDIA GPUs";
      # Users' own units wait for the spec under this name, as jetpack-nixos's README advises.
      aliases = [ "nvidia-container-toolkit-cdi-generator.service" ];
      # A switch may start an engine before the target, and it needs the runtime by then.
      wantedBy = [ "multi-user.target" ] ++ services engines;
      wants = services ([ "cdigen-nodes" ] ++ lib.optionals isJetson [ "modprobe@nvgpu" ]);
      after = services ([ "cdigen-nodes" "modprobe@nvgpu" "nvpmodel" ] ++ daemons);
      before = services (engines ++ [ "kubelet" "podman" "podman-restart" ] ++ containers);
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
        ${lib.escapeShellArgs ([ cdi ] ++ job ++ [ "--wait" cfg.wait ])}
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

    # Docker offers --gpus if it finds a program of NVIDIA's name as it starts.
    systemd.services.docker = findsRuntime (serves docker);
    systemd.user.services.docker = findsRuntime (serves (docker.rootless or { }));

    systemd.services.k3s = definesHandler "k3s" (config.services.k3s.enable or false);
    systemd.services.rke2-agent = definesHandler "rke2" (runsRke2 "agent");
    systemd.services.rke2-server = definesHandler "rke2" (runsRke2 "server");

    virtualisation.containers.containersConf.settings.engine = {
      # As NVIDIA's module sets them. Some releases of podman read only the first by default.
      cdi_spec_dirs = [ "/etc/cdi" "/var/run/cdi" ];
      runtimes = lib.mkIf hasPodman { nvidia = lib.mkDefault [ runtime ]; };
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
