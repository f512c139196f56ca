---
apiVersion: "node.k8s.io/v1"
kind: "RuntimeClass"
metadata:
  name: "gpu.example.com"
handler: "123"
