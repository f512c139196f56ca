---
# Both runtimes have the same path, and only cdigen's holds this text.
- name: See whose runtime the host has
  ansible.builtin.command:
    argv: [grep, -qs, cdigen-runtime-settings, /usr/bin/nvidia-container-runtime]
  register: __cdigen_runtime
  check_mode: false
  changed_when: false
  failed_when: false
