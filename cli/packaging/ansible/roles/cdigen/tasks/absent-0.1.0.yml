---
# Its record is deleted last, so that a run which fails can be repeated.
- name: Remove its spec and units, and hand back to NVIDIA's
  ansible.builtin.shell: |
    set -e
    cd /etc/systemd/system
    rm -f /run/cdi/nvidia.json {{ __cdigen_old_drop_in }}
    rmdir cdigen.service.d 2>/dev/null || :
    [ ! -d {{ __cdigen_home }} ] || rm -f cdigen.service cdigen.path /etc/udev/rules.d/90-cdigen.rules
    units='nvidia-cdi-refresh.path nvidia-cdi-refresh.service'
    for unit in $units; do
      kept={{ __cdigen_old_record }}/$unit
      # systemctl unmask would also disable a unit whose file had been here, and which the record has kept.
      [ ! -e $kept ] || rm -f $unit
      [ ! -s $kept ] || cp -a $kept .
    done
    systemctl daemon-reload
    for unit in $units; do
      [ "$(systemctl is-enabled $unit)" != enabled ] || systemctl start $unit
    done
    rm -r {{ __cdigen_old_record }}
  changed_when: true
