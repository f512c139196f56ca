---
- name: Look for what the role left
  ansible.builtin.stat:
    path: "{{ item }}"
  loop: ["{{ __cdigen_record }}", "{{ __cdigen_drop_in }}", "{{ __cdigen_home }}"]
  register: __cdigen_left

- name: Undo the role
  when: __cdigen_left.results | selectattr('stat.exists') | length > 0
  vars:
    __cdigen_set_up: "{{ __cdigen_left.results[1].stat.exists }}"
    __cdigen_program: "{{ __cdigen_link if __cdigen_left.results[2].stat.exists else '/usr/bin/cdi' }}"
  block:
    - name: Stop offering GPUs to the kubelet
      ansible.builtin.import_tasks: no-plugin.yml

    - name: Restore containerd's config
      ansible.builtin.include_tasks: containerd.yml
      vars:
        __cdigen_arguments: [runtime, remove, --config, "{{ cdigen_containerd_config }}"]
      when: __cdigen_set_up and cdigen_containerd | bool

    - name: Stop and disable the units
      ansible.builtin.systemd:
        name: "{{ item }}"
        enabled: false
        state: stopped
      loop: [cdigen.path, cdigen.service]
      when: __cdigen_set_up

    - name: Remove the spec and the service's settings
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: ["{{ __cdigen_spec }}", "{{ __cdigen_drop_in }}"]
      when: __cdigen_left.results[0].stat.exists

    - name: Remove the settings' directory, unless others use it
      ansible.builtin.command: rmdir {{ __cdigen_drop_in | dirname }}
      register: __cdigen_rmdir
      changed_when: __cdigen_rmdir.rc == 0
      failed_when: false

    - name: Uninstall cdigen
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: "{{ __cdigen_files.values() | list + [__cdigen_link, __cdigen_home] }}"
      when: __cdigen_left.results[2].stat.exists
      diff: false

    - name: Hand back to NVIDIA's refresh units
      ansible.builtin.import_tasks: unmask.yml

    - name: Forget that the role has run
      ansible.builtin.file:
        path: "{{ __cdigen_record }}"
        state: absent
