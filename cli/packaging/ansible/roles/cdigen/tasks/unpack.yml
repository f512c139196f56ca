---
# Each archive gets a directory of its own, so that the cdi in use stays whole until the link is moved.
- name: Identify the archive
  ansible.builtin.stat:
    path: "{{ lookup('ansible.builtin.first_found', cdigen_archive) }}"
    checksum_algorithm: sha256
    follow: true
  delegate_to: localhost
  become: false
  register: __cdigen_source

- name: Name its directory
  ansible.builtin.set_fact:
    __cdigen_release: "{{ __cdigen_home }}/{{ __cdigen_source.stat.checksum[:12] }}"

- name: Look for it on the host
  ansible.builtin.stat:
    path: "{{ __cdigen_release }}/.unpacked"
  register: __cdigen_unpacked

- name: Make room for a copy that check mode can ask
  ansible.builtin.tempfile:
    state: directory
    # cdi sets up no boot unit from a place that others can write.
    path: "{{ __cdigen_home | dirname }}"
    prefix: cdigen.
  when: ansible_check_mode and not __cdigen_unpacked.stat.exists
  register: __cdigen_preview
  check_mode: false
  changed_when: false

- name: Choose the copy to run
  ansible.builtin.set_fact:
    __cdigen_tree: "{{ __cdigen_preview.path | default(__cdigen_release) }}"

- name: Unpack
  when: not __cdigen_unpacked.stat.exists
  check_mode: false
  diff: false
  block:
    - name: Make the directory
      ansible.builtin.file:
        path: "{{ __cdigen_tree }}"
        state: directory
        mode: "0755"

    - name: Unpack cdigen
      ansible.builtin.unarchive:
        src: "{{ __cdigen_source.stat.path }}"
        dest: "{{ __cdigen_tree }}"
        extra_opts: [--strip-components=1]

    - name: Mark it as whole
      ansible.builtin.copy:
        content: ""
        dest: "{{ __cdigen_tree }}/.unpacked"
        mode: "0644"
