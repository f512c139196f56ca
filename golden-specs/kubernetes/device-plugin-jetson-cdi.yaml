---
apiVersion: "apps/v1"
kind: "DaemonSet"
metadata:
  name: "jetsons"
  namespace: "kube-system"
spec:
  selector:
    matchLabels:
      name: "jetsons"
  template:
    metadata:
      labels:
        name: "jetsons"
    spec:
      nodeSelector:
        jetson: "true"
        kubernetes.io/arch: "arm64"
      priorityClassName: "system-node-critical"
      tolerations:
        - key: "nvidia.com/gpu"
          operator: "Exists"
          effect: "NoSchedule"
      containers:
        - name: "nvidia-device-plugin-ctr"
          image: "nvcr.io/nvidia/k8s-device-plugin:v0.20.0"
          env:
            - name: "DEVICE_LIST_STRATEGY"
              value: "cdi-cri"
            - name: "DEVICE_DISCOVERY_STRATEGY"
              value: "tegra"
            - name: "NVIDIA_DRIVER_ROOT"
              value: "/"
            - name: "DRIVER_ROOT_CTR_PATH"
              value: "/driver-root"
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
                - "ALL"
          volumeMounts:
            - name: "kubelet-device-plugins-dir"
              mountPath: "/var/lib/kubelet/device-plugins"
            - name: "driver-root"
              mountPath: "/driver-root"
              readOnly: true
            - name: "cdi-root"
              mountPath: "/var/run/cdi"
      volumes:
        - name: "kubelet-device-plugins-dir"
          hostPath:
            path: "/var/lib/kubelet/device-plugins"
            type: "Directory"
        - name: "driver-root"
          hostPath:
            path: "/"
            type: "Directory"
        - name: "cdi-root"
          hostPath:
            path: "/var/run/cdi"
            type: "DirectoryOrCreate"
