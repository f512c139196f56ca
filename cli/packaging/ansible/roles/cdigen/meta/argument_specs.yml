---
argument_specs:
  main:
    short_description: Give containers the host's NVIDIA GPUs with cdigen
    options:
      cdigen_state:
        description: Whether to set the host up, or to undo that. Java and the Debian package stay. Undoing fails while a container needs the runtime.
        default: present
        choices: [present, absent]
      cdigen_archive:
        description: The cdigen archive on the controller, which is unpacked below /opt/cdigen. Empty if the host has the Debian package.
        default: ""
        type: str
      cdigen_java_package:
        description: A package of Java 17 or later to install. Empty if the host or the archive has Java.
        default: ""
        type: str
      cdigen_engines:
        description: The engines to configure. Empty for all that are found.
        default: []
        type: list
        elements: str
      cdigen_device_plugin:
        description: Whether to run the device plugin.
        default: false
        type: bool
      cdigen_device_plugin_options:
        description: More arguments for cdi kubernetes serve and monitor, one to an item.
        default: []
        type: list
        elements: str
      cdigen_take_over:
        description: Whether to put cdigen's runtime in the place of NVIDIA's.
        default: false
        type: bool
      cdigen_trust_pods:
        description: Whether any pod gets the GPUs that it names, allocated or not.
        default: false
        type: bool
      cdigen_restart:
        description: Whether to restart every engine that needs it, with a rollback if one does not come up.
        default: false
        type: bool
      cdigen_generate_options:
        description: More arguments for cdi setup, which takes those of cdi generate, but not --root or --snapshot. They replace the remembered ones, and add to those in /etc/default/cdigen.
        default: []
        type: list
        elements: str
      cdigen_wait:
        description: How long to wait for a driver that is not ready.
        default: 30s
        type: str
      cdigen_containerd:
        description: Whether to configure containerd. It gets the runtime nvidia with the device plugin, or if NVIDIA's program is installed.
        default: true
        type: bool
      cdigen_containerd_config:
        description: containerd's root config.
        default: /etc/containerd/config.toml
        type: str
      cdigen_containerd_options:
        description: More arguments for cdi runtime configure. With these, or another config, that command edits containerd in setup's place.
        default: []
        type: list
        elements: str
      cdigen_containerd_service:
        description: The unit that runs containerd.
        default: containerd.service
        type: str
      cdigen_containerd_restart:
        description: Whether to restart containerd when its config has changed.
        default: true
        type: bool
