---
- name: Edit containerd's config
  cdigen_run:
    program: "{{ __cdigen_program }}"
    arguments: "{{ __cdigen_arguments }}"
  when: __cdigen_edits
  register: __cdigen_edit

- name: Note whether containerd needs a restart
  ansible.builtin.set_fact:
    cdigen_containerd_result: >-
      {{ (cdigen_spec_result if __cdigen_edit is skipped else __cdigen_edit)
         | combine({'restart_required': __cdigen_edit.restart_required | default(false)
                                        or 'containerd' in cdigen_spec_result.services_to_restart | default([])}) }}

# Not a handler: a later failure would drop it, and the next run would see no change.
- name: Restart containerd if it runs
  ansible.builtin.command:
    argv: [systemctl, try-restart, "{{ cdigen_containerd_service }}"]
  when: cdigen_containerd_restart | bool and cdigen_containerd_result.restart_required
  register: __cdigen_daemon
  changed_when: true
  # 5 means that there is no such unit.
  failed_when: __cdigen_daemon.rc != 0 and not (__cdigen_daemon.rc == 5 and cdigen_state == 'absent')
