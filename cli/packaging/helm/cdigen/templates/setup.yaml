# Sets each node up, and then shows the logs of its units. Stopping this pod changes nothing on the node.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "cdigen.metadata" (list . "setup") | nindent 2 }}
spec:
  {{- include "cdigen.daemonSet" (list . "setup") | nindent 2 }}
      {{- include "cdigen.onSelectedNodes" . | nindent 6 }}
      # A node has one release. The pod of a second stays pending, and so cannot replace the first one's values.
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              namespaceSelector: {}
              labelSelector:
                matchLabels: {app.kubernetes.io/name: cdigen, app.kubernetes.io/component: setup}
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
            - {{ .Release.Name | toJson }}
            - {{ printf "--replicas=%d" (int .Values.replicas) | toJson }}
            - {{ printf "--mig-strategy=%s" .Values.migStrategy | toJson }}
          {{- include "cdigen.privileged" . | nindent 10 }}
          volumeMounts:
            - {name: pod, mountPath: /pod}
      containers:
        - name: log
          command: [sh, -c, "while :; do [ ! -p /log/pipe ] || cat /log/pipe; sleep 5; done"]
          {{- include "cdigen.unprivileged" . | nindent 10 }}
          volumeMounts:
            - {name: log, mountPath: /log, readOnly: true}
