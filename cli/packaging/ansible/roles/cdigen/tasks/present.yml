---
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

    - name: Create the device nodes that are made on first use
      ansible.builtin.shell: |
        before=$(echo /dev/nvidia*)
        timeout 30 nvidia-modprobe -c0 -u >&2
        timeout 30 nvidia-smi -L >&2
        [ "$before" = "$(echo /dev/nvidia*)" ] || echo made
      register: __cdigen_nodes
      changed_when: __cdigen_nodes.stdout == 'made'

    - name: Look for NVIDIA's runtime
      ansible.builtin.stat:
        path: /usr/bin/nvidia-container-runtime
        follow: true
      register: __cdigen_runtime

    # A refusal comes here, before anything that containers depend on has been touched.
    - name: Check that the spec and the config can be written
      cdigen_run:
        program: "{{ __cdigen_program }}"
        arguments: "{{ item }}"
        replaces: "{{ __cdigen_nvidia_spec }}"
      loop: "{{ [__cdigen_generate] + ([__cdigen_configure] if cdigen_containerd | bool else []) }}"
      when: not ansible_check_mode
      check_mode: true
      changed_when: false

    - name: Record that the role has run
      ansible.builtin.file:
        path: "{{ __cdigen_record }}"
        state: directory
        mode: "0755"

    - name: Install the archive
      ansible.builtin.include_tasks: install.yml
      when: cdigen_archive | length > 0

    - name: Take over from NVIDIA's refresh units
      ansible.builtin.import_tasks: mask.yml

    - name: Write the spec
      cdigen_run:
        program: "{{ __cdigen_program }}"
        arguments: "{{ __cdigen_generate }}"
        replaces: "{{ __cdigen_nvidia_spec }}"
      register: cdigen_spec_result

    - name: Keep the spec fresh
      ansible.builtin.import_tasks: boot.yml

    - name: Configure containerd
      ansible.builtin.include_tasks: containerd.yml
      vars:
        __cdigen_arguments: "{{ __cdigen_configure }}"
      when: cdigen_containerd | bool

    - name: Bring the device plugin to its state
      ansible.builtin.include_tasks: "{{ 'plugin' if cdigen_device_plugin | bool else 'no-plugin' }}.yml"

  always:
    - name: Remove the copy made for check mode
      ansible.builtin.file:
        path: "{{ __cdigen_preview.path }}"
        state: absent
      when: __cdigen_preview.path is defined
      check_mode: false
      changed_when: false
      diff: false
