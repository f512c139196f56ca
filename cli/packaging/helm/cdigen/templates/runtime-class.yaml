{{- /* k3s brings its own, and so may another release. Helm would refuse to install over it. */}}
{{- $existing := lookup "node.k8s.io/v1" "RuntimeClass" "" "nvidia" }}
{{- if or (not $existing) (eq (dig "metadata" "annotations" "meta.helm.sh/release-name" "" $existing) .Release.Name) }}
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: nvidia
  labels: {{ include "cdigen.labels" (list . "runtime") }}
handler: nvidia
{{- end }}
