---
- name: Look for the device plugin that the role started
  ansible.builtin.stat:
    path: "{{ __cdigen_plugin_drop_in }}"
  register: __cdigen_plugin_left

- name: Withdraw the device plugin
  when: __cdigen_plugin_left.stat.exists
  block:
    - name: Stop and disable the device plugin
      ansible.builtin.systemd:
        name: cdigen-device-plugin.service
        enabled: false
        state: stopped

    - name: Remove the device plugin's settings
      ansible.builtin.file:
        path: "{{ __cdigen_plugin_drop_in }}"
        state: absent

    - name: Remove their directory, unless others use it
      ansible.builtin.command: rmdir --ignore-fail-on-non-empty {{ __cdigen_plugin_drop_in | dirname }}
      changed_when: true
