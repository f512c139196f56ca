#!/usr/bin/python
"""Runs a cdi command that writes, and reports its result in Ansible's terms."""

import json

from ansible.module_utils.basic import AnsibleModule

DOCUMENTATION = """
module: cdigen_run
short_description: Run a cdi command, in check and diff modes too
options:
  program: {description: The cdi to run., type: str, required: true}
  arguments: {description: The command and its options., type: list, elements: str, required: true}
  tolerates: {description: The codes of findings that do not fail the task., type: list, elements: str}
"""

DONE, WOULD_CHANGE = 0, 3


def text(finding):
    return "{location}: {message}; {fix} [{code}]".format(**finding)


def main():
    module = AnsibleModule(
        argument_spec={
            "program": {"type": "str", "required": True},
            "arguments": {"type": "list", "elements": "str", "required": True},
            "tolerates": {"type": "list", "elements": "str", "default": []},
        },
        supports_check_mode=True,
    )
    command = [module.params["program"]] + module.params["arguments"] + ["--json"]
    command += ["--check"] if module.check_mode else []
    command += ["--diff"] if module._diff else []
    code, out, err = module.run_command(command, expand_user_and_vars=False)
    try:
        report = json.loads(out)
    except ValueError:
        module.fail_json(msg=err.strip() or out.strip(), rc=code)

    findings = report["findings"]
    tolerated = [each for each in findings if each["code"] in module.params["tolerates"]]
    errors = [each for each in findings if each["severity"] == "error" and each not in tolerated]
    warnings = [each for each in findings if each["severity"] == "warning" and each not in tolerated]
    if code not in (DONE, WOULD_CHANGE) and (errors or not tolerated):
        message = "\n".join(map(text, errors or warnings))
        module.fail_json(msg=message, rc=code, changed=report["changed"], findings=findings)
    for warning in warnings:
        # cdi only warns, since it may be editing for another machine. Here the restart would stop every new pod.
        if warning["code"] == "runtime-file-missing" and "--set-as-default" in command:
            module.fail_json(msg=text(warning), changed=report["changed"] and not module.check_mode, findings=findings)
        module.warn(text(warning))
    module.exit_json(
        changed=report["changed"],
        files=report["files"],
        restart_required=report["restartRequired"],
        engines=report.get("engines", []),
        services_to_restart=report.get("servicesToRestart", []),
        findings=findings,
        diff={"prepared": report["diff"]},
    )


if __name__ == "__main__":
    main()
