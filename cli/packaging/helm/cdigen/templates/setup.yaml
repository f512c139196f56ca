# Sets each node up, and then shows the logs of its units. Stopping this pod changes nothing on the node.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.metadata" (list . "setup") | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "setup") | nindent 2 }}
      nodeSelector: {{ include "cdigen.nodeSelector" . }}
      automountServiceAccountToken: false
      hostPID: true
      volumes:
        - {name: pod, emptyDir: {}}
      containers:
        - name: setup
          command:
            - on-node
            - set-up
            - {{ .Release.Name | toJson }}
            - {{ printf "--replicas=%d" (int .Values.replicas) | toJson }}
            - {{ printf "--mig-strategy=%s" .Values.migStrategy | toJson }}
          {{- include "cdigen.privileged" . | nindent 10 }}
          volumeMounts:
            - {name: pod, mountPath: /pod}
          startupProbe:
            exec: {command: [sh, -c, test -e /run/ready]}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
