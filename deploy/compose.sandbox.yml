# Lets bubblewrap run in the runner's container, for agents with sandbox = true. It needs no root and no capability.
# This weakens the wall around the container in order to build one around each agent.
services:
  runner:
    security_opt:
      # Docker's default filter refuses new namespaces.
      - seccomp=unconfined
      # Its default AppArmor profile refuses mounts.
      - apparmor=unconfined
      # The kernel refuses a new /proc while parts of the old one are covered.
      - systempaths=unconfined
