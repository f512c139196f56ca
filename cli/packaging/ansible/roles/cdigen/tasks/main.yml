---
- name: Bring cdigen to its state
  ansible.builtin.include_tasks: "{{ cdigen_state }}.yml"
