node-name: "info"
# cdigen: default-runtime: nvidia
