---
cdigen_state: present
cdigen_archive: ""
cdigen_java_package: ""
cdigen_engines: []
cdigen_device_plugin: false
cdigen_device_plugin_options: []
cdigen_take_over: false
cdigen_trust_pods: false
cdigen_restart: false
cdigen_generate_options: []
cdigen_wait: 30s
cdigen_containerd: true
cdigen_containerd_config: /etc/containerd/config.toml
cdigen_containerd_options: []
cdigen_containerd_service: containerd.service
cdigen_containerd_restart: true
