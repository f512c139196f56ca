#!/usr/bin/python3 -IS
"""Stands in for nvidia-cdi-hook: the same two commands, and the host's real ldconfig."""
import glob
import json
import os
import sys

# Empty for the releases up to 1.18.0, which wrote no such file.
SYSTEM_DROP_IN = "@SYSTEM_DROP_IN@"
CONF = "/etc/ld.so.conf"


def values(option):
    return [value for name, value in zip(sys.argv, sys.argv[1:]) if name == option]


def append(path, lines):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, "a") as file:
        file.writelines(line + "\n" for line in lines)


def listed(path):
    for line in open(path).read().splitlines():
        if line.startswith("include "):
            for included in glob.glob(line.split()[1]):
                yield from listed(included)
        else:
            yield line


def create_symlinks():
    for target, link in (value.split("::") for value in values("--link")):
        os.makedirs(os.path.dirname(link), exist_ok=True)
        os.symlink(target, link + ".new")
        os.rename(link + ".new", link)


def update_ldcache(ldconfig):
    folders, arguments = values("--folder"), []
    if SYSTEM_DROP_IN:
        if not os.path.lexists(CONF):
            append(CONF, ["include /etc/ld.so.conf.d/*.conf"])
        debian = ["/lib/x86_64-linux-gnu", "/usr/lib/x86_64-linux-gnu", "/lib", "/usr/lib"]
        system = debian if os.path.exists("/etc/debian_version") else ["/lib", "/usr/lib", "/lib64", "/usr/lib64"]
        folders = [folder for folder in folders if folder not in system + list(listed(CONF))]
        append(CONF + ".d/" + SYSTEM_DROP_IN, system)
        if os.path.exists("/etc/alpine-release"):
            append("/etc/ld-musl-x86_64.path", folders + system)
    elif not os.path.exists("/etc/ld.so.cache"):
        arguments.append("-N")
    if os.path.isdir(CONF + ".d"):
        append(CONF + ".d/00-nvcr-*.conf", folders)
    else:
        arguments += folders
    os.execve(ldconfig, ["ldconfig", "-f", CONF, "-C", "/etc/ld.so.cache"] + arguments, {})


os.chdir(json.load(sys.stdin)["bundle"])
root = json.load(open("config.json"))["root"]["path"]
ldconfig = os.open((values("--ldconfig-path") or ["/sbin/ldconfig"])[-1], os.O_RDONLY)
os.chroot(root)
os.chdir("/")
if "create-symlinks" in sys.argv:
    create_symlinks()
else:
    update_ldcache(ldconfig)
