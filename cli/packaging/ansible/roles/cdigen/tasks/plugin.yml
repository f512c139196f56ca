---
- name: Make the directory of the device plugin's settings
  ansible.builtin.file:
    path: "{{ __cdigen_plugin_drop_in | dirname }}"
    state: directory
    mode: "0755"

- name: Give the device plugin its options
  ansible.builtin.template:
    src: ansible.conf.j2
    dest: "{{ __cdigen_plugin_drop_in }}"
    mode: "0644"
  vars:
    __cdigen_command: "{{ ['kubernetes', 'serve'] + cdigen_device_plugin_options }}"
  register: __cdigen_plugin_settings

- name: Run the device plugin
  ansible.builtin.systemd:
    name: cdigen-device-plugin.service
    enabled: true
    # The running one may have other options, or be of a release that has been removed.
    state: "{{ 'restarted' if __cdigen_plugin_settings is changed or __cdigen_others.files | default([]) else 'started' }}"
    daemon_reload: "{{ __cdigen_plugin_settings is changed }}"
  # In check mode the unit may not be there yet.
  when: not (ansible_check_mode and __cdigen_preview.path is defined)
