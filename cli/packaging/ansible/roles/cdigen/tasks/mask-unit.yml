---
- name: Stop {{ __cdigen_unit.name }}
  ansible.builtin.systemd:
    name: "{{ __cdigen_unit.name }}"
    state: stopped
  when: __cdigen_unit.status.LoadState == 'loaded'

# A mask is a link in /etc/systemd/system, so a unit file there must make way. It is kept as the record.
- name: Mask {{ __cdigen_unit.name }}
  vars:
    __cdigen_mask: /etc/systemd/system/{{ __cdigen_unit.name }}
  block:
    - name: Record the mask of {{ __cdigen_unit.name }}
      ansible.builtin.shell: |
        if [ -f {{ __cdigen_mask }} ]; then cp -a {{ __cdigen_mask }} {{ __cdigen_record }}/
        else : >{{ __cdigen_record }}/{{ __cdigen_unit.name }}; fi
      changed_when: true

    - name: Link {{ __cdigen_unit.name }} to /dev/null
      ansible.builtin.file:
        src: /dev/null
        dest: "{{ __cdigen_mask }}"
        state: link
        follow: false
        force: true

    - name: Reload systemd
      ansible.builtin.systemd:
        daemon_reload: true
