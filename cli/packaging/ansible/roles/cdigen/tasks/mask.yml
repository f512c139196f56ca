---
# They write nvidia.yaml, and engines drop every device that two files in one directory define.
- name: Look at NVIDIA's refresh units
  ansible.builtin.systemd:
    name: "{{ item }}"
  loop: "{{ __cdigen_nvidia_units }}"
  register: __cdigen_nvidia

- name: Mask those that are not masked yet
  ansible.builtin.include_tasks: mask-unit.yml
  loop: "{{ __cdigen_nvidia.results | rejectattr('status.LoadState', 'eq', 'masked') }}"
  loop_control:
    loop_var: __cdigen_unit
    label: "{{ __cdigen_unit.name }}"

- name: Remove NVIDIA's spec
  ansible.builtin.file:
    path: "{{ __cdigen_nvidia_spec }}"
    state: absent
