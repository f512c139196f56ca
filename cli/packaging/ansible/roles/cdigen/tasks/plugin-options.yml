---
- name: Give the device plugin its options
  when: __cdigen_plugin_has_options
  block:
    - name: Make the directory of the device plugin's settings
      ansible.builtin.file:
        path: "{{ item.value }}"
        state: directory
        mode: "0755"
      loop: "{{ __cdigen_plugin_drop_ins | dict2items }}"

    - name: Write the device plugin's settings
      ansible.builtin.template:
        src: ansible.conf.j2
        dest: "{{ item.value }}/ansible.conf"
        mode: "0644"
      loop: "{{ __cdigen_plugin_drop_ins | dict2items }}"
      register: __cdigen_plugin_set

- name: Remove the device plugin's settings
  ansible.builtin.shell:
    cmd: rm {{ item.value }}/ansible.conf && rmdir --ignore-fail-on-non-empty {{ item.value }}
    removes: "{{ item.value }}/ansible.conf"
  loop: "{{ __cdigen_plugin_drop_ins | dict2items }}"
  when: not __cdigen_plugin_has_options
  register: __cdigen_plugin_unset

- name: Restart a device plugin that has other options, or is of another release
  ansible.builtin.shell:
    cmd: systemctl daemon-reload && systemctl try-restart cdigen-device-plugin.service
    removes: /etc/systemd/system/multi-user.target.wants/cdigen-device-plugin.service
  when: __cdigen_plugin_set is changed or __cdigen_plugin_unset is changed or __cdigen_linked | default({}) is changed
