# Container engines and runtimes.
apt-get install -y -qq --no-install-recommends podman uidmap runc crun busybox-static gcc libc6-dev rpm
