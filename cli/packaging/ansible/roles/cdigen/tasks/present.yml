---
- name: Refuse options that name another host
  ansible.builtin.fail:
    msg: cdigen_generate_options has --root or --snapshot, but the role sets up the host itself; use --driver-root
  when: cdigen_generate_options | select('match', '--(root|snapshot)(=|$)') | list | length > 0

- name: Install Java
  ansible.builtin.package:
    name: "{{ cdigen_java_package }}"
  when: cdigen_java_package | length > 0
  register: __cdigen_java

- name: Set the host up
  # Without Java, cdi cannot say what it would change.
  when: not (ansible_check_mode and __cdigen_java is changed)
  vars:
    __cdigen_program: "{{ __cdigen_tree ~ '/bin/cdi' if cdigen_archive else '/usr/bin/cdi' }}"
  block:
    - name: Unpack the archive
      ansible.builtin.include_tasks: unpack.yml
      when: cdigen_archive | length > 0

    - name: Look for the runtime
      ansible.builtin.import_tasks: runtime.yml

    # A refusal comes here, before anything that containers depend on has been touched.
    - name: Check that containerd's config can be edited
      cdigen_run:
        program: "{{ __cdigen_program }}"
        arguments: "{{ __cdigen_configure }}"
      # A device can be injected only once there is a spec.
      when: __cdigen_custom and not ansible_check_mode and not cdigen_containerd_options | select('match', '--inject') | list
      check_mode: true
      diff: false
      changed_when: false

    - name: Install the archive
      ansible.builtin.include_tasks: install.yml
      when: cdigen_archive | length > 0

    - name: Bring the device plugin's options to their state
      ansible.builtin.import_tasks: plugin-options.yml

    - name: Run cdi setup
      cdigen_run:
        program: "{{ __cdigen_program }}"
        arguments: "{{ __cdigen_setup }}"
        tolerates: "{{ ['containerd-cdi-off'] if __cdigen_skips else [] }}"
      register: cdigen_spec_result

    - name: Look for the runtime that setup has left
      ansible.builtin.import_tasks: runtime.yml

    - name: Configure containerd
      ansible.builtin.include_tasks: containerd.yml
      vars:
        __cdigen_arguments: "{{ __cdigen_configure }}"
        __cdigen_edits: >-
          {{ __cdigen_custom
             or (__cdigen_runtime_owner == 'nvidia' and not (cdigen_device_plugin | bool or cdigen_take_over | bool)
                 and cdigen_spec_result.engines | select('match', 'containerd') | list | length > 0) }}
      when: cdigen_containerd | bool

  always:
    - name: Remove the copy made for check mode
      ansible.builtin.file:
        path: "{{ __cdigen_preview.path }}"
        state: absent
      when: __cdigen_preview.path is defined
      check_mode: false
      changed_when: false
      diff: false
