{{/* Where a part takes a list, that is the chart's context and, unless it says otherwise, the name of a component. Values are written as JSON, so they stay text. */}}

{{- define "cdigen.name" -}}
{{ printf "%s-%s" (first .).Release.Name (last .) | toJson }}
{{- end }}

{{- define "cdigen.labels" -}}
{{ dict "app.kubernetes.io/name" "cdigen" "app.kubernetes.io/instance" (first .).Release.Name "app.kubernetes.io/component" (last .) | toJson }}
{{- end }}

{{- define "cdigen.metadata" -}}
name: {{ include "cdigen.name" . }}
namespace: {{ (first .).Release.Namespace | toJson }}
labels: {{ include "cdigen.labels" . }}
{{- end }}

{{/* The start of a DaemonSet's spec, down to what all of its pods share. */}}
{{- define "cdigen.daemonSet" -}}
selector:
  matchLabels: {{ include "cdigen.labels" . }}
template:
  metadata:
    labels: {{ include "cdigen.labels" . }}
  spec:
    priorityClassName: system-node-critical
    {{- include "cdigen.pod" (first .) | nindent 4 }}
{{- end }}

{{- define "cdigen.pod" -}}
enableServiceLinks: false
imagePullSecrets: {{ .Values.imagePullSecrets | default list | toJson }}
{{- end }}

{{/* Puts a DaemonSet's pods on the nodes that the values select. */}}
{{- define "cdigen.onSelectedNodes" -}}
nodeSelector: {{ merge (dict "kubernetes.io/os" "linux") (.Values.nodeSelector | default dict) | toJson }}
tolerations: {{ .Values.tolerations | default list | toJson }}
{{- end }}

{{/* Puts them on each node that this release has set up, whatever taints it has gained since. Its terms follow. */}}
{{- define "cdigen.onSetUpNodes" -}}
tolerations: [{operator: Exists}]
affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
{{- end }}

{{/* Expressions that match a node that this release has set up. The labels are in a file that node.sh writes. */}}
{{- define "cdigen.isSetUp" -}}
- {key: cdigen.dev/namespace, operator: In, values: [{{ .Release.Namespace | toJson }}]}
- {key: cdigen.dev/release, operator: In, values: [{{ .Release.Name | toJson }}]}
{{- end }}

{{- define "cdigen.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | toJson }}
imagePullPolicy: {{ .Values.image.pullPolicy | toJson }}
terminationMessagePolicy: FallbackToLogsOnError
resources:
  requests: {cpu: 10m, memory: 32Mi}
{{- end }}

{{- define "cdigen.privileged" -}}
{{ include "cdigen.container" . }}
securityContext: {privileged: true, runAsUser: 0}
{{- end }}

{{- define "cdigen.unprivileged" -}}
{{ include "cdigen.asUser" (list . 64912) }}
{{- end }}

{{/* Takes a user's ID. */}}
{{- define "cdigen.asUser" -}}
{{ include "cdigen.container" (first .) }}
securityContext:
  runAsNonRoot: true
  runAsUser: {{ last . }}
  runAsGroup: {{ last . }}
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* A container that runs label-node, but for its command. Its pod needs cdigen.labellingPod. */}}
{{- define "cdigen.labellingContainer" -}}
{{ include "cdigen.unprivileged" . }}
env:
  - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
volumeMounts:
  - {name: features, mountPath: /features, readOnly: true}
{{- end }}

{{- define "cdigen.labellingPod" -}}
serviceAccountName: {{ include "cdigen.name" (list . "labels") }}
volumes:
  - name: features
    hostPath: {path: /etc/kubernetes/node-feature-discovery/features.d, type: DirectoryOrCreate}
{{- end }}

{{/* The rest of a pod that undoes its node, and is then ready. Takes the action of node.sh. */}}
{{- define "cdigen.undoingPod" -}}
{{- $action := last . }}
{{- with first . -}}
hostPID: true
{{- if .Values.labelNodes }}
{{ include "cdigen.labellingPod" . }}
{{- else }}
automountServiceAccountToken: false
{{- end }}
initContainers:
  - name: undo
    command:
      - on-node
      - {{ $action }}
      - {{ .Release.Namespace | toJson }}
      - {{ .Release.Name | toJson }}
      {{- if eq $action "deselect" }}
      - "{{ int .Values.undoDelaySeconds }}"
      {{- end }}
    {{- include "cdigen.privileged" . | nindent 4 }}
  {{- if .Values.labelNodes }}
  - name: remove-labels
    command: [label-node, $(NODE), --once]
    {{- include "cdigen.labellingContainer" . | nindent 4 }}
  {{- end }}
containers:
  - name: done
    command: [sh, -c, sleep inf]
    {{- include "cdigen.unprivileged" . | nindent 4 }}
{{- end }}
{{- end }}
