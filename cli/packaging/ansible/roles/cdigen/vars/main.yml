---
__cdigen_home: /opt/cdigen
__cdigen_link: /usr/local/bin/cdi
__cdigen_spec: /run/cdi/nvidia.json
__cdigen_drop_in: /etc/systemd/system/cdigen.service.d/ansible.conf
__cdigen_plugin_drop_in: /etc/systemd/system/cdigen-device-plugin.service.d/ansible.conf
# A file in it says that the role masked the unit of that name.
__cdigen_record: /var/lib/cdigen-ansible
__cdigen_nvidia_spec: /run/cdi/nvidia.yaml
__cdigen_nvidia_units: [nvidia-cdi-refresh.path, nvidia-cdi-refresh.service]
__cdigen_files:
  systemd/cdigen.service: /etc/systemd/system/cdigen.service
  systemd/cdigen.path: /etc/systemd/system/cdigen.path
  systemd/cdigen-device-plugin.service: /etc/systemd/system/cdigen-device-plugin.service
  udev/90-cdigen.rules: /etc/udev/rules.d/90-cdigen.rules
__cdigen_generate: >-
  {{ ['generate', '--output', __cdigen_spec, '--wait', cdigen_wait | string] + cdigen_generate_options }}
__cdigen_configure: >-
  {{ ['runtime', 'configure', '--config', cdigen_containerd_config] + cdigen_containerd_options
     + ([] if cdigen_containerd_options else ['--plain-runc'] if cdigen_device_plugin | bool
        else [] if __cdigen_runtime.stat.exists else ['--cdi-only']) }}
