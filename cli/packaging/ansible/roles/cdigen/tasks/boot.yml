---
- name: Make the directory of the service's settings
  ansible.builtin.file:
    path: "{{ __cdigen_drop_in | dirname }}"
    state: directory
    mode: "0755"

- name: Give the service the same options
  ansible.builtin.template:
    src: ansible.conf.j2
    dest: "{{ __cdigen_drop_in }}"
    mode: "0644"
  vars:
    __cdigen_command: "{{ __cdigen_generate }}"
  register: __cdigen_settings

- name: Enable the units
  # In check mode they may not be there yet.
  when: not (ansible_check_mode and __cdigen_preview.path is defined)
  block:
    - name: Enable the service
      ansible.builtin.systemd:
        name: cdigen.service
        enabled: true
        daemon_reload: "{{ __cdigen_settings is changed or __cdigen_units | default({}) is changed }}"

    - name: Start watching the driver
      ansible.builtin.systemd:
        name: cdigen.path
        enabled: true
        state: started
