{{- /* k3s brings its own, and so may another release. Helm would refuse to install over it. */}}
{{- $existing := lookup "node.k8s.io/v1" "RuntimeClass" "" "nvidia" }}
{{- $owner := dig "metadata" "annotations" dict $existing }}
{{- $ownerName := get $owner "meta.helm.sh/release-name" }}
{{- $ownerNamespace := get $owner "meta.helm.sh/release-namespace" }}
{{- if or (not $existing) (and (eq $ownerName .Release.Name) (eq $ownerNamespace .Release.Namespace)) }}
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata:
  name: nvidia
  labels: {{ include "cdigen.labels" (list . "runtime") }}
  annotations:
    # The pods on another release's nodes could not be created without it.
    helm.sh/resource-policy: keep
handler: nvidia
{{- end }}
