---
argument_specs:
  main:
    short_description: Give containers the host's NVIDIA GPUs with cdigen
    options:
      cdigen_state:
        description: Whether to set the host up, or to undo that.
        choices: [present, absent]
      cdigen_archive:
        description: The cdigen archive on the controller. Empty if the host has the Debian package.
        type: str
      cdigen_java_package:
        description: A package of Java 17 or later to install. Empty if the host or the archive has Java.
        type: str
      cdigen_engines:
        description: The engines to configure. Empty for all that are found.
        type: list
        elements: str
      cdigen_device_plugin:
        description: Whether to run the device plugin.
        type: bool
      cdigen_device_plugin_options:
        description: More arguments for cdi kubernetes serve.
        type: list
        elements: str
      cdigen_take_over:
        description: Whether to put cdigen's runtime in the place of NVIDIA's.
        type: bool
      cdigen_trust_pods:
        description: Whether any pod gets the GPUs that it names, allocated or not.
        type: bool
      cdigen_restart:
        description: Whether to restart every engine that needs it, with a rollback if one does not come up.
        type: bool
      cdigen_generate_options:
        description: More arguments for cdi setup, which takes those of cdi generate.
        type: list
        elements: str
      cdigen_wait:
        description: How long to wait for a driver that is not ready.
        type: str
      cdigen_containerd:
        description: Whether to configure containerd.
        type: bool
      cdigen_containerd_config:
        description: containerd's root config.
        type: str
      cdigen_containerd_options:
        description: More arguments for cdi runtime configure.
        type: list
        elements: str
      cdigen_containerd_service:
        description: The unit that runs containerd.
        type: str
      cdigen_containerd_restart:
        description: Whether to restart containerd when its config has changed.
        type: bool
