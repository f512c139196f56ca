---
- name: Write the class cache
  ansible.builtin.command:
    argv: "{{ [__cdigen_tree ~ '/lib/cache-classes'] + (['--check'] if ansible_check_mode else []) }}"
  register: __cdigen_cache
  check_mode: false
  changed_when: __cdigen_cache.rc == 3 or __cdigen_cache.stdout | length > 0
  # cdi works without one.
  failed_when: false

- name: Put cdi on the PATH
  ansible.builtin.file:
    src: "{{ __cdigen_release }}/bin/cdi"
    dest: "{{ __cdigen_link }}"
    state: link
    follow: false
    # In check mode the target may not be there yet.
    force: "{{ ansible_check_mode }}"
  register: __cdigen_linked

- name: Find other releases
  ansible.builtin.find:
    paths: "{{ __cdigen_home }}"
    file_type: directory
    patterns: "{{ '[0-9a-f]' * 12 }}"
    excludes: "{{ __cdigen_release | basename }}"
  register: __cdigen_others

- name: Remove other releases
  ansible.builtin.file:
    path: "{{ item }}"
    state: absent
  loop: "{{ __cdigen_others.files | map(attribute='path') }}"
  diff: false
