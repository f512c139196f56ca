---
- name: Look for what the role left
  ansible.builtin.stat:
    path: "{{ item }}"
  loop: [/etc/cdigen/setup.json.cdigen-undo, "{{ __cdigen_home }}"]
  register: __cdigen_left

- name: Undo the role
  vars:
    __cdigen_set_up: "{{ __cdigen_left.results[0].stat.exists }}"
    __cdigen_unpacked_here: "{{ __cdigen_left.results[1].stat.exists }}"
    __cdigen_program: "{{ __cdigen_link if __cdigen_unpacked_here else '/usr/bin/cdi' }}"
  block:
    - name: Run cdi setup --undo
      cdigen_run:
        program: "{{ __cdigen_program }}"
        arguments: "{{ ['setup', '--undo'] + __cdigen_restart }}"
      when: __cdigen_set_up
      register: cdigen_spec_result

    - name: Take the device plugin's options away
      ansible.builtin.import_tasks: plugin-options.yml

    - name: Restore containerd's config
      ansible.builtin.include_tasks: containerd.yml
      vars:
        __cdigen_arguments: [runtime, remove, --config, "{{ cdigen_containerd_config }}"]
        __cdigen_edits: true
      when: __cdigen_set_up and cdigen_containerd | bool

    - name: Uninstall cdigen
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: ["{{ __cdigen_link }}", "{{ __cdigen_home }}"]
      when: __cdigen_unpacked_here
      diff: false
