apiVersion: v2
name: cdigen
description: Gives pods the GPUs of nodes that have only NVIDIA's driver
version: 0.3.0
appVersion: "0.3.0"
# The first release that has admission policies, and names a pod's node in its token.
kubeVersion: ">=1.30.0-0"
