# Sets each node up, and then shows the logs of its units. Stopping this pod changes nothing on the node.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.metadata" (list . "setup") | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "setup") | nindent 2 }}
      {{- include "cdigen.onSelectedNodes" . | nindent 6 }}
      automountServiceAccountToken: false
      hostPID: true
      volumes:
        - {name: pod, emptyDir: {}}
        - {name: log, hostPath: {path: /run/cdigen-chart, type: DirectoryOrCreate}}
      initContainers:
        - name: setup
          command:
            - on-node
            - set-up
            - {{ .Release.Namespace | toJson }}
            - {{ .Release.Name | toJson }}
            - {{ printf "--replicas=%d" (int .Values.replicas) | toJson }}
            - {{ printf "--mig-strategy=%s" .Values.migStrategy | toJson }}
          {{- include "cdigen.privileged" . | nindent 10 }}
          volumeMounts:
            - {name: pod, mountPath: /pod}
      containers:
        - name: log
          command: [sh, -c, "while :; do [ ! -p /log/pipe ] || cat /log/pipe; sleep 5; done"]
          {{- /* It sees the node's processes, so it has a user of its own. node.sh gives it the pipe. */}}
          {{- include "cdigen.asUser" (list . 64913) | nindent 10 }}
          volumeMounts:
            - {name: log, mountPath: /log, readOnly: true}
