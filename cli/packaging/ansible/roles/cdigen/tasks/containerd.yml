---
- name: Look at containerd's unit
  ansible.builtin.systemd:
    name: "{{ cdigen_containerd_service }}"
  register: __cdigen_daemon
  failed_when: >-
    cdigen_state == 'present' and cdigen_containerd_restart | bool and __cdigen_daemon.status.LoadState == 'not-found'

- name: Edit containerd's config
  cdigen_run:
    program: "{{ __cdigen_program }}"
    arguments: "{{ __cdigen_arguments }}"
  register: cdigen_containerd_result

# Not a handler: a later failure would drop it, and the next run would see no change.
- name: Restart containerd
  ansible.builtin.systemd:
    name: "{{ cdigen_containerd_service }}"
    state: restarted
  when:
    - cdigen_containerd_restart | bool
    - cdigen_containerd_result.restart_required
    - __cdigen_daemon.status.ActiveState != 'inactive'
