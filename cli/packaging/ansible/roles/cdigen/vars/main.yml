---
__cdigen_home: /opt/cdigen
__cdigen_link: /usr/local/bin/cdi
# The directory of each unit that takes the plugin's options, by its command.
__cdigen_plugin_drop_ins:
  serve: /etc/systemd/system/cdigen-device-plugin.service.d
  monitor: /etc/systemd/system/cdigen-gpu-monitor.service.d
__cdigen_plugin_has_options: "{{ cdigen_state == 'present' and cdigen_device_plugin_options | length > 0 }}"

# Whether the variables ask more of containerd than cdi setup does, so that cdi runtime configure takes its place.
__cdigen_custom: >-
  {{ cdigen_containerd | bool
     and (cdigen_containerd_options | length > 0 or cdigen_containerd_config != '/etc/containerd/config.toml') }}
__cdigen_skips: "{{ __cdigen_custom or not cdigen_containerd | bool }}"
__cdigen_restart: "{{ ['--restart'] if cdigen_restart | bool else [] }}"
__cdigen_setup: >-
  {{ ['setup', '--reset', '--wait', cdigen_wait | string]
     + (['--engine', cdigen_engines | join(',')] if cdigen_engines else [])
     + (['--skip-engine', 'containerd'] if __cdigen_skips else [])
     + (['--kubernetes'] if cdigen_device_plugin | bool else [])
     + (['--take-over'] if cdigen_take_over | bool else [])
     + (['--trust-pods'] if cdigen_trust_pods | bool else [])
     + __cdigen_restart + cdigen_generate_options }}

# By the exit code of grep in runtime.yml.
__cdigen_runtime_owner: "{{ ['cdigen', 'nvidia', 'nobody'][__cdigen_runtime.rc] }}"
__cdigen_containerd_flags: >-
  {{ cdigen_containerd_options
     or (['--plain-runc'] if cdigen_device_plugin | bool and __cdigen_runtime_owner == 'nvidia'
         else [] if cdigen_device_plugin | bool or __cdigen_runtime_owner == 'nvidia' else ['--cdi-only']) }}
# Until setup has installed the runtime, an edit that names it is tried with runc in its place.
__cdigen_awaits_runtime: >-
  {{ __cdigen_runtime_owner == 'nobody'
     and not __cdigen_containerd_flags | select('match', '--(.*runtime-path|cdi-only|inject|plain-runc)') | list }}
__cdigen_configure: >-
  {{ ['runtime', 'configure', '--config', cdigen_containerd_config] + __cdigen_containerd_flags
     + (['--plain-runc'] if __cdigen_awaits_runtime else []) }}
