---
- name: Find the masks that the role made
  ansible.builtin.find:
    paths: "{{ __cdigen_record }}"
    patterns: "{{ __cdigen_nvidia_units }}"
    file_type: any
  register: __cdigen_masks

# systemctl unmask would also disable a unit whose file had been in /etc.
- name: Unmask NVIDIA's refresh units
  ansible.builtin.file:
    path: /etc/systemd/system/{{ item }}
    state: absent
  loop: "{{ __cdigen_masks.files | map(attribute='path') | map('basename') }}"

- name: Put back the unit files that made way
  ansible.builtin.command: cp -a {{ item }} /etc/systemd/system/
  loop: "{{ __cdigen_masks.files | selectattr('size') | map(attribute='path') }}"
  changed_when: true

- name: Reload systemd
  ansible.builtin.systemd:
    name: "{{ item }}"
    daemon_reload: true
  loop: "{{ __cdigen_nvidia_units }}"
  register: __cdigen_nvidia

- name: Start those that are enabled, to bring NVIDIA's spec back
  ansible.builtin.systemd:
    name: "{{ item.name }}"
    state: started
  loop: "{{ __cdigen_nvidia.results }}"
  loop_control:
    label: "{{ item.item }}"
  when: item.status.UnitFileState | default('') == 'enabled'
